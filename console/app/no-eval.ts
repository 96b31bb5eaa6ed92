// Zod tries `eval` when the first schema is made, which the content security policy reports. So this is imported first.
import { config } from 'zod';

config({ jitless: true });
