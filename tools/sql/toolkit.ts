// All of the SQL tools that needs the driver or the parser. It is loaded on first use.
export { execute, readBack, write } from './change.ts';
export { Connections } from './connection.ts';
export { allSchemas, describeTables, listTables, query } from './read.ts';
export { classify } from './statement.ts';
