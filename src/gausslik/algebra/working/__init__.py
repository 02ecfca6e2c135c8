"""Working as people write it: definitions, facts, remarks and several chains, in one text."""
