"""The text columns that can never hold a trace's words, or a model's or reviewer's about them.

An export leaves out every text column that is not named here, so a new one is private until
somebody decides otherwise.
"""

_IDS = """alert_id audit_id audit_ids content_hash definition_hash estimate_id final_test_id
    difference_id file_id new_hash old_hash side_keys
    fingerprint group_id run_id sample_id sample_trace_id table_id test_hash trace_id"""
_NAMES = """judge judges mode modes model model_version monitor reported_model reported_models
    id_field reviewer source"""
_STATES = """after_basis before_basis direction
    basis blind_label cause contradiction kind label moved_kind no_verdict outcome picked
    population purpose signals split state stratum_verdicts verdict
    why_no_rate differs catches_differs agrees_differs"""
# Sentences that truerate writes itself.
_MESSAGES = "advice caveats changed message warnings"

TEXT_FREE = frozenset(f"{_IDS} {_NAMES} {_STATES} {_MESSAGES}".split())
