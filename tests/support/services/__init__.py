"""Models of Moodle's and Canvas's services, on loopback, that can be made to fail at any request.

Moodle's follows calls to a real Moodle 5.0. Canvas's follows its documentation and its source.
"""
