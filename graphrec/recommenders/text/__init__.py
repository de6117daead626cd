"""The methods that go by what posts say."""
