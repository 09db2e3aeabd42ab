"""A model of a course, which works out what `grader` should say and imports nothing from it.

work      What students hand in, and the rubric.
sites     Moodle, Canvas and Blackboard: what they export, and what their importers do.
decided   People's decisions, and which of them stand.
lateness  How late some work is.
attempts  Which attempts are compared, and what each would score.
marks     One student's total.
items     One student's to-do list.
model     The whole course, from one run to the next.
seen      What a user reads in a real results folder.
steps     The things that people do in a term.
term      Gives the same news to the model and to a real folder.
compare   What a user sees there, against the model.
witness   Each release, against what the LMS held and what people approved.
told      What the commands say, against the model.
"""
