"""What is given out: the starter files, the kit for students and the Gradescope zip."""
