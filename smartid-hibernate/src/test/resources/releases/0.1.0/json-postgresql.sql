CREATE TABLE public.screen ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, id character varying(512) NOT NULL COLLATE pg_catalog."C", label character varying(255), numbers integer[], preferences jsonb, words character varying(255)[]
);
CREATE TABLE public.smartid_erasures ( changed_at timestamp(6) with time zone NOT NULL, kind character varying(16) NOT NULL COLLATE pg_catalog."C", change_id character varying(32) NOT NULL COLLATE pg_catalog."C", subject character varying(512) NOT NULL COLLATE pg_catalog."C", actor character varying(255), field_names text NOT NULL, reason character varying(2000), tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_history ( changed_at timestamp(6) with time zone NOT NULL, trash_mark bigint, version_number bigint NOT NULL, kind character varying(16) NOT NULL COLLATE pg_catalog."C", status character varying(16) NOT NULL COLLATE pg_catalog."C", change_id character varying(32) NOT NULL COLLATE pg_catalog."C", entity_type character varying(63) NOT NULL COLLATE pg_catalog."C", entity_id character varying(512) NOT NULL COLLATE pg_catalog."C", trash_root character varying(512) COLLATE pg_catalog."C", actor character varying(255), reason character varying(2000), state text NOT NULL, tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_tag ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, color character varying(20), id character varying(512) NOT NULL COLLATE pg_catalog."C", description character varying(2000), name character varying(1000) NOT NULL
);
CREATE TABLE public.smartid_tag_link ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, id character varying(512) NOT NULL COLLATE pg_catalog."C", smartid_source character varying(512) GENERATED ALWAYS AS (regexp_replace((id)::text, '^[^@]*@|@[^@]*@[^@]*$'::text, ''::text, 'g'::text)) STORED COLLATE pg_catalog."C", smartid_target character varying(512) GENERATED ALWAYS AS ("substring"((id)::text, '[^@]*@[^@]*$'::text)) STORED COLLATE pg_catalog."C", tag_id character varying(512) NOT NULL COLLATE pg_catalog."C", entity_key character varying(512) NOT NULL, link_data text NOT NULL
);
INSERT INTO public.screen VALUES
(0, 2, 'screen@01a2cbf89ec0716e80da2a127f6b6e75', 'first', '{}', '{"theme": "dark", "fontSize": 12}', NULL),
(5797425014877523651, 2, 'screen@01a2cbf89ec7778e844933db3724255e', 'first', '{2,1}', '{"theme": "dark", "fontSize": null}', '{b,a}');
INSERT INTO public.smartid_history VALUES
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e85a6331d1b04cf92b', 'screen', 'screen@01a2cbf89ec0716e80da2a127f6b6e75', NULL, NULL, NULL, '{"label":"first","numbers":[2,1],"preferences":"{\"theme\": \"dark\", \"fontSize\": null}","words":["b","a"]}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e85a6331d1b04cf92b', 'screen', 'screen@01a2cbf89ec7778e844933db3724255e', NULL, NULL, NULL, '{"label":"first","numbers":[2,1],"preferences":"{\"theme\": \"dark\", \"fontSize\": null}","words":["b","a"]}', ''),
('2026-03-01 12:00:00.002+00', NULL, 2, 'changed', 'live', '00064bf535af17d0008fd3d83dc76589', 'screen', 'screen@01a2cbf89ec0716e80da2a127f6b6e75', NULL, NULL, NULL, '{"label":"first","numbers":[],"preferences":"{\"theme\": \"dark\", \"fontSize\": 12}","words":null}', ''),
('2026-03-01 12:00:00.003+00', 5797425014877523651, 2, 'changed', 'trashed', '00064bf535af1bb8776e3d6c4a16e3bc', 'screen', 'screen@01a2cbf89ec7778e844933db3724255e', 'screen@01a2cbf89ec7778e844933db3724255e', NULL, NULL, '{"label":"first","numbers":[2,1],"preferences":"{\"theme\": \"dark\", \"fontSize\": null}","words":["b","a"]}', '');
ALTER TABLE ONLY public.screen ADD CONSTRAINT screen_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.smartid_erasures ADD CONSTRAINT smartid_erasures_pkey PRIMARY KEY (subject, change_id);
ALTER TABLE ONLY public.smartid_history ADD CONSTRAINT smartid_history_pkey PRIMARY KEY (entity_id, tenant, version_number);
ALTER TABLE ONLY public.smartid_tag_link ADD CONSTRAINT smartid_tag_link_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.smartid_tag ADD CONSTRAINT smartid_tag_pkey PRIMARY KEY (id);
CREATE INDEX smartid_erasures_time ON public.smartid_erasures USING btree (kind, changed_at);
CREATE INDEX smartid_history_actor ON public.smartid_history USING btree (actor, changed_at) WHERE (actor IS NOT NULL);
CREATE INDEX smartid_history_mark ON public.smartid_history USING btree (trash_mark, changed_at) WHERE (trash_mark IS NOT NULL);
CREATE INDEX smartid_history_time ON public.smartid_history USING btree (changed_at);
CREATE INDEX smartid_history_type ON public.smartid_history USING btree (entity_type, status, changed_at);
CREATE INDEX smartid_source_95u8t5huu69pi95msdakrtul3 ON public.smartid_tag_link USING btree (smartid_source, smartid_target);
CREATE INDEX smartid_target_95u8t5huu69pi95msdakrtul3 ON public.smartid_tag_link USING btree (smartid_target, smartid_source);
ALTER TABLE ONLY public.smartid_tag_link ADD CONSTRAINT smartid_tag_link_tag FOREIGN KEY (tag_id) REFERENCES public.smartid_tag(id);
