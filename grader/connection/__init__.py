"""Reading a class from Moodle or Canvas, and writing marks there. No rule about marks is here."""
