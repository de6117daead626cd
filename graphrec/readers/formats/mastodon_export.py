def outboxes(names): return []
