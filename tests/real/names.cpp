// The source that a library must have. cuload_link adds the rest: every bound library's real names.
