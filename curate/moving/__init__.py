"""Moving memories in and out. A reader turns a store into cargo, and `loading` writes that."""
