repo:
  namespace: colltune
