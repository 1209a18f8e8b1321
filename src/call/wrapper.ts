/**
 * A stub that is made of another, with the same parameters. As a tool, it has that stub's names and descriptions.
 * @declaim Wrapper
 */
export type Wrapper<Args extends unknown[], T> = (...args: Args) => Promise<T>;
