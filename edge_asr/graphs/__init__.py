"""What the compiler and the toolkit both know of graphs: their labels, and how they lie in a bundle."""
