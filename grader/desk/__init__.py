"""The review desk: a local web app on a results folder. Every mark it shows comes from `batch`."""
