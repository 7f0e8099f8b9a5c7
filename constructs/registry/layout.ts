// Ports and paths inside the registry's container.
export const PORT = 5000;
export const METRICS_PORT = 5001;
export const PAUSED_PORT = 5002;

export const DATA_DIR = '/var/lib/registry';
export const AUTH_DIR = '/auth';
export const CONFIG_DIR = '/etc/slipway';
export const SCRATCH_DIR = '/tmp';

export const CONFIG_FILE = 'config.yml';
export const READ_ONLY_CONFIG_FILE = 'read-only.yml';

export const HTPASSWD_KEY = 'htpasswd';
export const HTTP_SECRET_KEY = 'http-secret';

/** How long a server that is told to stop may go on with the requests that it has. */
export const DRAIN_SECONDS = 60;
