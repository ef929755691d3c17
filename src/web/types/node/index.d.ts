// Empty, and found first: a library whose declarations ask for Node's must not bring its globals into the page.
export {};
