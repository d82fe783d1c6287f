changes:
  - {area: [16, 8, 16, 8], open: 0}  # The door from the corridor to the goal's room.
