// "declaim/predicates": what constraints call in generated code.
export * from "../codec/predicates.js";
