import type { View } from './frame/view.ts';

/** In the order of the navigation. The first that is for the caller is their first screen. */
export const VIEWS: readonly View[] = [];
