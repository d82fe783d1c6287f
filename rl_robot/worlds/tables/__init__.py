"""Finite MDPs that are no floor: tables from YAML files, and Gymnasium's environments."""
