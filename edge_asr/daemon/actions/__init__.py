"""What a command sets off: a program, a request or a message."""
