import { config } from 'zod';

// Otherwise zod tries `new Function`, which the page's content security policy forbids.
config({ jitless: true });
