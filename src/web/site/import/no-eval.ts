import { config } from 'zod';

// Without this setting zod tries `new Function`, which the page's content security policy forbids.
config({ jitless: true });
