"""Scheduled samples, alerts, the gate and exports for dashboards."""
