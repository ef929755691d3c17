// This empty package hides Node's types, so that a library that refers to them cannot add Node's globals to
// the page.
export {};
