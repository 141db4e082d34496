//! From a project to one frozen contract.
