-- The caller defines `drawn`. What its traces hold, and their files if they come from several.
SELECT
    bit_xor(md5_number(concat_ws(' ', trace_id, content_hash, group_id, fields)))::VARCHAR,
    if(
        count(DISTINCT source_file) > 1,
        bit_xor(md5_number(concat_ws(' ', trace_id, source_file)))::VARCHAR,
        NULL
    )
FROM drawn
