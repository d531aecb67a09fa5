"""What the features hand each other: findings, results, documents and the agents' facts."""
