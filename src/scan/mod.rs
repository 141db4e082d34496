//! Reading a project without changing it or running any of its programs.
