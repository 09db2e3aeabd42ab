"""A model of a course, which works out what `grader` should say and imports nothing from it.

work      What students hand in, and the rubric.
sites     Moodle, Canvas and Blackboard: what they export, and what their importers do.
decided   People's decisions, and which of them stand.
marks     One student's total.
items     One student's to-do list.
model     The whole course, from one run to the next.
seen      What a user reads in a real results folder.
steps     The things that people do in a term.
term      Takes seeded steps in the model and in a real folder, and compares the two.
"""
