"""From evidence, the rubric and people's decisions to a report with its marks."""
