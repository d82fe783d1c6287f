changes:
  - {area: [1, 2, 5, 2], slow: 4, from_episode: 9}  # The middle corridor fills with people.
