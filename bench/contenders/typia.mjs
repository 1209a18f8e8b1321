export const parse = (assertParse) => assertParse;
