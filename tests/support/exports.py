"""Small exports of each LMS, and the folders that a download has for their students."""

INDIVIDUAL = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,Feedback comments
Participant 11,Sample One,one@example.edu,Submitted - 2 hours late,,50.00,Yes,
Participant 12,Sample Two,two@example.edu,No submission,3.00,50.00,Yes,A tutor's words
Participant 13,Sample Three,three@example.edu,Submitted,,50.00,Yes,
"""

CANVAS = """\
Student;ID;SIS Login ID;Section;Essay (1);Knight's Tour (2);Current Score
;;;;;Manual Posting;
    Points Possible;;;;10,00;20,00;(read only)
Sample, One;11;one;A;7,00;;70,00
Sample, Two;12;two;A;7,00;EX;70,00
"""

ONE, TWO = (f"Sample {who}_assignsubmission_file/" for who in ("One_11", "Two_12"))

HEADERS = {
    "English": "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade",
    "German": "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung",
}
PLAIN_CANVAS = """\
Student,ID,SIS Login ID,Section,Knights (2)
Points Possible,,,,10
"One, Sample",11,one,A,
"Two, Sample",12,two,A,
"Three, Sample",13,three,A,
"""

GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"One, Sample",11,,one,A,Team Alpha,71,
"Two, Sample",12,,two,A,Team Alpha,71,
"Three, Sample",13,,three,A,,,
"""
