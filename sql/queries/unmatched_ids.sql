-- The rows whose ids only the file has, and the traces whose ids only the project has and that
-- could be those rows. Two ids from one field are two traces. A made id has '' for its field.
, only_new AS NOT MATERIALIZED (
    SELECT trace_id, content_hash, group_id, time, content, fields, source_file,
           $source AS source, if(regexp_full_match(trace_id, $made), '', $id_field) AS id_field
    FROM staged ANTI JOIN {stored.traces} USING (trace_id)
), only_old AS NOT MATERIALIZED (
    FROM (
        SELECT trace_id, content_hash, group_id, time, content, fields, source_file, source,
               if(regexp_full_match(trace_id, $made), '', coalesce(id_field, $usual)) AS id_field
        FROM {stored.traces} ANTI JOIN staged USING (trace_id)
    ) old
    SEMI JOIN (SELECT DISTINCT id_field AS of_file FROM only_new)
        ON old.id_field = '' OR old.id_field <> of_file
), same_content AS NOT MATERIALIZED (
    SELECT *, true AS is_stored FROM only_old SEMI JOIN only_new USING (content_hash)
    UNION ALL
    SELECT *, false FROM only_new SEMI JOIN only_old USING (content_hash)
),
-- Another reading is slow to look for. Other files count if their ids were made and they have
-- labels, since a file may be renamed.
old_readings AS NOT MATERIALIZED (
    FROM only_old
    WHERE content IS NOT NULL AND (source = $source OR (
        id_field = '' AND trace_id IN (SELECT trace_id FROM {stored.labels})
        AND EXISTS (FROM only_new WHERE only_new.id_field = '')
    ))
)
