"""Which function calls which, in every language, and through bindings. An edge is worked out when it is asked for."""
