//! file_forms
