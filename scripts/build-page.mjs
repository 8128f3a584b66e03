// The page, as one file in dist/.
export {};
