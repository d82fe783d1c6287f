"""Many runs at once: running them, keeping them, and summing them up."""
