"""The investigator's bench: saved, cited answers to questions wider than one fault."""
