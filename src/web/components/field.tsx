import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { useZone } from '../state/preferences.ts';
import { useMistake } from './mistakes.ts';

interface FieldLabels {
  readonly label: string;
  readonly hint?: ComponentChildren;
  readonly error?: string | undefined;
  /** The field's name in the API. In a dialog, the field then shows the mistakes that are about it. */
  readonly path?: string;
}

interface ControlAttributes {
  readonly id: string;
  readonly 'aria-describedby': string | undefined;
  readonly 'aria-invalid': true | undefined;
}

/**
 * Puts a label, a hint and an error around any control:
 * `<Field label="Key">{(attributes) => <textarea class="input" {...attributes} />}</Field>`.
 */
export function Field({
  label,
  hint,
  error: ownError,
  path,
  children,
}: FieldLabels & { children: (attributes: ControlAttributes) => VNode }): VNode {
  const id = useId();
  const [mistake, clearMistake] = useMistake(path);
  const error = ownError || mistake;
  const note = error || hint;
  return (
    <div class="field" onInput={clearMistake}>
      <label class="field-label" for={id}>
        {label}
      </label>
      {children({
        id,
        'aria-describedby': note ? `${id}-note` : undefined,
        'aria-invalid': error ? true : undefined,
      })}
      {note && (
        <p id={`${id}-note`} class={error ? 'field-error' : 'field-hint'}>
          {note}
        </p>
      )}
    </div>
  );
}

interface ControlledProps<T> extends FieldLabels {
  readonly value: T;
  readonly onChange: (value: T) => void;
  readonly required?: boolean;
  readonly disabled?: boolean;
}

interface TextProps extends ControlledProps<string> {
  readonly type?: 'text' | 'number' | 'email' | 'password' | 'search' | 'date' | 'time' | 'datetime-local';
  readonly placeholder?: string | undefined;
  readonly autocomplete?: string;
  readonly autofocus?: boolean;
  readonly maxLength?: number;
  readonly min?: number | string;
  readonly max?: number | string;
  readonly step?: number | 'any';
  readonly onKeyDown?: (event: KeyboardEvent) => void;
}

export function TextField({ label, hint, error, path, onChange, type = 'text', ...rest }: TextProps): VNode {
  return (
    <Field label={label} hint={hint} error={error} path={path}>
      {(attributes) => (
        <input
          class="input"
          type={type as 'text'}
          autocomplete="off"
          onInput={(event) => onChange(event.currentTarget.value)}
          {...attributes}
          {...rest}
        />
      )}
    </Field>
  );
}

/** The value is local time as text, which `zone.toInput` writes and `zone.fromInput` reads. */
export function DateTimeField(props: ControlledProps<string>): VNode {
  const zone = useZone();
  const isSkipped = props.value !== '' && zone.fromInput(props.value) === undefined;
  const error = isSkipped ? `There is no such time in ${zone.name}. Choose another.` : props.error;
  return <TextField {...props} type="datetime-local" max="9999-12-31T00:00" error={error} />;
}

export interface Option<T extends string = string> {
  readonly value: T;
  readonly label: string;
}

export function Options({ options }: { options: readonly Option[] }): VNode[] {
  return options.map(({ value, label }) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function SelectField<T extends string>({
  label,
  hint,
  error,
  path,
  options,
  onChange,
  ...rest
}: ControlledProps<T> & { options: readonly Option<T>[] }): VNode {
  return (
    <Field label={label} hint={hint} error={error} path={path}>
      {(attributes) => (
        <select
          class="input"
          onChange={(event) => onChange(event.currentTarget.value as T)}
          {...attributes}
          {...rest}
        >
          <Options options={options} />
        </select>
      )}
    </Field>
  );
}

export function Checkbox({
  label,
  hint,
  value,
  onChange,
  disabled,
}: Omit<ControlledProps<boolean>, 'error' | 'required'>): VNode {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={value}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>
        {label}
        {hint && <span class="field-hint">{hint}</span>}
      </span>
    </label>
  );
}

interface SegmentedControlProps<T extends string>
  extends Pick<ControlledProps<T>, 'label' | 'value' | 'onChange'> {
  readonly options: readonly Option<T>[];
  readonly isLabelHidden?: boolean;
}

/** Shows a few options side by side, of which the user picks one. */
export function SegmentedControl<T extends string>({
  label,
  value,
  options,
  onChange,
  isLabelHidden,
}: SegmentedControlProps<T>): VNode {
  const name = useId();
  return (
    <fieldset>
      <legend class={isLabelHidden ? 'visually-hidden' : 'field-label'}>{label}</legend>
      <div class="choice">
        {options.map((option) => (
          <label key={option.value}>
            <input
              type="radio"
              name={name}
              checked={option.value === value}
              onChange={() => onChange(option.value)}
            />
            {option.label}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
