"""The files of an acoustic model, and the facts that training and compiling share."""
