//! The compiler flags that a project's files may contribute.
