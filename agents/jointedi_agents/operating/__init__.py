"""The demo and the doctor, which each reach several services."""
