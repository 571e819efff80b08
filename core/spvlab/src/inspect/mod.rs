//! Answers questions about one instruction or id of a timeline.
