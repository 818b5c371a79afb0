// Not every build of node comes with its types, so the type checker takes its API on trust.
declare module 'node:*';
declare const process: any;
