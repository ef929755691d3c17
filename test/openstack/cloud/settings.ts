import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { amqpUrlOf, HOSTS, IRONIC_HOST, type Layout, PASSWORD, REGION, urlOf } from './layout.ts';
import { PIPELINES } from './pipelines.ts';

type Sections = Record<string, Record<string, string | number | boolean>>;

const LOOPBACK = '127.0.0.1';
const DATABASES = 'keystone placement glance neutron nova_api nova nova_cell0 ironic cinder heat'.split(' ');

export const databaseUrl = ({ ports }: Layout, name: string) =>
  `mysql+pymysql://root@${LOOPBACK}:${ports.mariadb}/${name}`;

/** Writes sections as an INI file. A key of a later set replaces the same key of an earlier one. */
function ini(...sets: Sections[]) {
  const merged: Sections = {};
  for (const [name, keys] of sets.flatMap(Object.entries)) merged[name] = { ...merged[name], ...keys };
  const lines = Object.entries(merged).flatMap(([name, keys]) => [
    `[${name}]`,
    ...Object.entries(keys).map((pair) => pair.join(' = ')),
  ]);
  return `${lines.join('\n')}\n`;
}

function settingsOfServices(layout: Layout): Record<string, Sections[]> {
  const { folder, ports } = layout;
  const keystone = urlOf(layout, 'identity');
  const user = {
    auth_type: 'password',
    auth_url: keystone,
    username: 'admin',
    password: PASSWORD,
    user_domain_id: 'default',
  };
  const login = { ...user, project_name: 'admin', project_domain_id: 'default', region_name: REGION };
  const serviceUser = { ...login, send_service_user_token: true };
  const paste = (name: string) => join(folder, `${name}-paste.ini`);
  const keys = { key_repository: join(folder, 'keys') };
  const store = (name: string) => ({ filesystem_store_datadir: join(folder, 'state', name) });
  const notifying = { oslo_messaging_notifications: { driver: 'messagingv2' } };
  const common = (name: string): Sections => ({
    DEFAULT: {
      state_path: join(folder, 'state'),
      transport_url: amqpUrlOf(layout).replace('amqp', 'rabbit'),
      my_ip: LOOPBACK,
      host: name,
      use_stderr: true,
    },
    database: { connection: databaseUrl(layout, name) },
    oslo_concurrency: { lock_path: join(folder, 'state') },
    // Heartbeats would be most of what an idle cloud does.
    oslo_messaging_rabbit: { heartbeat_timeout_threshold: 0 },
    keystone_authtoken: {
      ...login,
      www_authenticate_uri: keystone,
      interface: 'public',
      service_token_roles: 'admin',
      service_token_roles_required: true,
    },
  });
  const own: Record<string, Sections> = {
    keystone: {
      cache: { enabled: true, backend: 'dogpile.cache.memory' },
      identity: { password_hash_rounds: 4 },
      fernet_tokens: keys,
      fernet_receipts: keys,
      credential: keys,
    },
    placement: {
      placement_database: { connection: databaseUrl(layout, 'placement'), sync_on_startup: true },
    },
    glance: {
      DEFAULT: { bind_host: LOOPBACK, bind_port: ports.image, workers: 0, enabled_backends: 'file:file' },
      paste_deploy: { flavor: 'keystone', config_file: paste('glance') },
      glance_store: { default_backend: 'file' },
      file: store('images'),
      os_glance_tasks_store: store('tasks'),
      os_glance_staging_store: store('staging'),
    },
    neutron: {
      DEFAULT: {
        bind_host: LOOPBACK,
        bind_port: ports.network,
        api_paste_config: paste('neutron'),
        api_workers: 0,
        rpc_workers: 0,
        rpc_state_report_workers: 0,
        core_plugin: 'ml2',
        service_plugins: 'router',
        agent_down_time: 7 * 86_400,
        notify_nova_on_port_status_changes: false,
        notify_nova_on_port_data_changes: false,
        dhcp_agent_notification: false,
        router_auto_schedule: false,
      },
      ml2: { type_drivers: 'local,flat', tenant_network_types: 'local', mechanism_drivers: 'openvswitch' },
    },
    nova: {
      DEFAULT: {
        enabled_apis: 'osapi_compute',
        osapi_compute_listen: LOOPBACK,
        osapi_compute_listen_port: ports.compute,
        osapi_compute_workers: 1,
        compute_driver: 'fake.MediumFakeDriver',
        enable_new_services: false,
        initial_cpu_allocation_ratio: 1,
        initial_ram_allocation_ratio: 1,
        reserved_host_memory_mb: 0,
        vif_plugging_is_fatal: false,
        vif_plugging_timeout: 0,
      },
      api_database: { connection: databaseUrl(layout, 'nova_api') },
      wsgi: { api_paste_config: paste('nova') },
      // A compute fails every build while it remembers a child provider that a reset has deleted.
      compute: { resource_provider_association_refresh: 1 },
      conductor: { workers: 1 },
      scheduler: { workers: 1 },
      filter_scheduler: {
        enabled_filters:
          'ComputeFilter,ComputeCapabilitiesFilter,ImagePropertiesFilter,ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter,AggregateMultiTenancyIsolation',
      },
      quota: { instances: -1, cores: -1, ram: -1 },
      vnc: { enabled: false },
      notifications: { notification_format: 'versioned', versioned_notifications_topics: 'leasehold' },
      ...notifying,
      placement: login,
      neutron: login,
      cinder: login,
      ironic: { ...login, api_retry_interval: 1 },
      service_user: serviceUser,
    },
    ironic: {
      DEFAULT: {
        enabled_hardware_types: 'fake-hardware',
        ...Object.fromEntries([
          ...['boot', 'deploy', 'management', 'power'].map((kind) => [`enabled_${kind}_interfaces`, 'fake']),
          ...['vendor', 'bios', 'raid', 'inspect'].map((kind) => [
            `enabled_${kind}_interfaces`,
            `no-${kind}`,
          ]),
        ]),
        enabled_network_interfaces: 'noop',
        notification_level: 'info',
        versioned_notifications_topics: 'leasehold',
      },
      api: { host_ip: LOOPBACK, port: ports.baremetal, api_workers: 1 },
      conductor: { automated_clean: false, enable_mdns: false },
      dhcp: { dhcp_provider: 'none' },
      nova: { send_power_notifications: false },
      ...notifying,
    },
    cinder: {
      DEFAULT: {
        osapi_volume_listen: LOOPBACK,
        osapi_volume_listen_port: ports.volumev3,
        osapi_volume_workers: 1,
        api_paste_config: paste('cinder'),
        resource_query_filters_file: join(folder, 'cinder-filters.json'),
        enabled_backends: 'fake',
        scheduler_driver_init_wait_time: 1,
      },
      fake: {
        volume_driver: 'volumes.FiniteFakeDriver',
        volume_backend_name: 'fake',
        target_helper: 'fake',
        target_ip_address: LOOPBACK,
      },
      nova: { ...login, interface: 'public' },
      service_user: serviceUser,
    },
    heat: {
      DEFAULT: {
        num_engine_workers: 1,
        enable_stack_abandon: true,
        auth_encryption_key: 'k'.repeat(32),
        region_name_for_services: REGION,
      },
      heat_api: { bind_host: LOOPBACK, bind_port: ports.orchestration, workers: 1 },
      paste_deploy: { api_paste_config: paste('heat') },
      trustee: user,
      clients_keystone: { auth_uri: keystone },
    },
  };
  return {
    ...Object.fromEntries(Object.entries(own).map(([name, sections]) => [name, [common(name), sections]])),
    ...Object.fromEntries(HOSTS.map((host) => [host, [{ DEFAULT: { host } }]])),
    // Nova looks for new nodes once a minute by default, which no test has time for.
    [IRONIC_HOST]: [
      { DEFAULT: { host: IRONIC_HOST, compute_driver: 'ironic.IronicDriver', update_resources_interval: 4 } },
    ],
  };
}

/** Writes every file that the cloud's programs read. */
export function writeSettings(layout: Layout) {
  const write = (name: string, text: string) => writeFileSync(join(layout.folder, name), text);
  for (const name of ['state/instances', 'mariadb', 'logs', 'pids'])
    mkdirSync(join(layout.folder, name), { recursive: true });
  for (const [name, sets] of Object.entries(settingsOfServices(layout))) write(`${name}.conf`, ini(...sets));
  for (const [name, text] of Object.entries(PIPELINES)) write(`${name}-paste.ini`, `${text}\n`);
  write('databases.sql', DATABASES.map((name) => `CREATE DATABASE IF NOT EXISTS ${name};\n`).join(''));
  // These are among the filters that Cinder's own file allows.
  write('cinder-filters.json', JSON.stringify({ volume: ['name', 'status'] }));
  write('rabbitmq-plugins', '[].\n');
  write(
    'rabbitmq.conf',
    `listeners.tcp.1 = ${LOOPBACK}:${layout.ports.amqp}\ndistribution.listener.interface = ${LOOPBACK}\n`,
  );
}
