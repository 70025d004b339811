"""The inventory of idioms: its notation, inflection and matching."""
