CREATE TABLE public.sale ( id character varying(512) NOT NULL COLLATE pg_catalog."C", smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.smartid_erasures ( subject character varying(512) NOT NULL COLLATE pg_catalog."C", tenant character varying(255) NOT NULL, change_id character varying(32) NOT NULL COLLATE pg_catalog."C", changed_at timestamp(6) with time zone NOT NULL, actor character varying(255), reason character varying(2000), kind character varying(16) NOT NULL COLLATE pg_catalog."C", field_names text NOT NULL
);
CREATE TABLE public.smartid_history ( entity_id character varying(512) NOT NULL COLLATE pg_catalog."C", tenant character varying(255) NOT NULL, version_number bigint NOT NULL, entity_type character varying(63) NOT NULL COLLATE pg_catalog."C", change_id character varying(32) NOT NULL COLLATE pg_catalog."C", changed_at timestamp(6) with time zone NOT NULL, actor character varying(255), reason character varying(2000), status character varying(16) NOT NULL COLLATE pg_catalog."C", kind character varying(16) NOT NULL COLLATE pg_catalog."C", trash_mark bigint, trash_root character varying(512) COLLATE pg_catalog."C", state text NOT NULL
);
CREATE TABLE public.smartid_request ( request_key character varying(64) NOT NULL COLLATE pg_catalog."C", fingerprint character varying(64) NOT NULL COLLATE pg_catalog."C", expires_at timestamp(6) with time zone NOT NULL, status integer, headers text, body bytea
);
INSERT INTO public.sale VALUES
('sale@01a2cbf359b37d3d86865d7c0ce1a4e2', 0, 1),
('sale@01a2cbf35ad37a43a437b6afc3caa854', 0, 1),
('sale@01a2cbf35af9778e9df311c0dcb2383e', 0, 1),
('sale@01a2cbf35b60727586e64522df306532', 0, 1),
('sale@01a2cbf35bc37bfe90b38544ed47c392', 0, 1),
('sale@01a2cbf35c2c7b46bf4d5e69e6f7ef34', 0, 1),
('sale@01a2cbf35c7876cebb63701eb9b5b5cd', 0, 1);
INSERT INTO public.smartid_history VALUES
('sale@01a2cbf359b37d3d86865d7c0ce1a4e2', '', 1, 'sale', '00064bf535af1bb8fec9df5397079dc4', '2026-03-01 12:00:00.003+00', 'ann', NULL, 'live', 'created', NULL, NULL, '{}'),
('sale@01a2cbf35ad37a43a437b6afc3caa854', '', 1, 'sale', '00064bf535af3328c8ae88c98b134870', '2026-03-01 12:00:00.009+00', 'bob', NULL, 'live', 'created', NULL, NULL, '{}'),
('sale@01a2cbf35af9778e9df311c0dcb2383e', '', 1, 'sale', '00064bf535af3ee0b8e7d8391ecd116a', '2026-03-01 12:00:00.012+00', 'ann', NULL, 'live', 'created', NULL, NULL, '{}'),
('sale@01a2cbf35b60727586e64522df306532', '', 1, 'sale', '00064bf535af4e80783f0a37992f46d4', '2026-03-01 12:00:00.016+00', 'ann', NULL, 'live', 'created', NULL, NULL, '{}'),
('sale@01a2cbf35bc37bfe90b38544ed47c392', '', 1, 'sale', '00064bf535af5e203b83020565d83f26', '2026-03-01 12:00:00.02+00', NULL, NULL, 'live', 'created', NULL, NULL, '{}'),
('sale@01a2cbf35c2c7b46bf4d5e69e6f7ef34', '', 1, 'sale', '00064bf535af6dc03298aa8279728385', '2026-03-01 12:00:00.024+00', 'ann', NULL, 'live', 'created', NULL, NULL, '{}'),
('sale@01a2cbf35c7876cebb63701eb9b5b5cd', '', 1, 'sale', '00064bf535af7d6020a4002aa5001613', '2026-03-01 12:00:00.028+00', 'ann', NULL, 'live', 'created', NULL, NULL, '{}');
INSERT INTO public.smartid_request VALUES
('7f8a139216b5c67767f22c94abce7ef737d5341f9c18fcdff507dce68b265487', 'f29494385dc6f054851e320f285c65ec274c13b6165f4771db88378962e39f21', '2026-03-02 12:00:00.002+00', 201, '{"Content-Type":["text/plain;charset=UTF-8"],"Location":["/sales/sale@01a2cbf359b37d3d86865d7c0ce1a4e2"]}', '\x5265c3a7752073616c65403031613263626633353962333764336438363836356437633063653161346532'),
('106c2499dbdc8b5e9bdd417805af229b251b8c2fa8003578b6475551ecc680b9', 'f29494385dc6f054851e320f285c65ec274c13b6165f4771db88378962e39f21', '2026-03-02 12:00:00.008+00', 201, '{"Content-Type":["text/plain;charset=UTF-8"],"Location":["/sales/sale@01a2cbf35ad37a43a437b6afc3caa854"]}', '\x5265c3a7752073616c65403031613263626633356164333761343361343337623661666333636161383534'),
('174f960e7a3e9344c11087235e7f84a6edc0190dc10c07ae9d7afbeea551a912', '8d3442e33a03bf52d5a5d26db757182435c33ca5a176e33c73bc119811248ffe', '2026-03-02 12:00:00.011+00', 201, '{"Content-Type":["text/plain;charset=UTF-8"],"Location":["/sales/sale@01a2cbf35af9778e9df311c0dcb2383e"]}', '\x5265c3a7752073616c65403031613263626633356166393737386539646633313163306463623233383365'),
('328150a2b854203a072da6cbd45395cd6629de4365e1065a610c89c289dbc211', 'b929a3ccb0585709cb65b6dd0871dc5eca70fd5483c7e2874c1b79cb9714b32d', '2026-03-02 12:00:00.015+00', 201, '{"Content-Type":["text/plain;charset=UTF-8"],"Location":["/sales/sale@01a2cbf35b60727586e64522df306532"]}', '\x5265c3a7752073616c65403031613263626633356236303732373538366536343532326466333036353332'),
('a4507c701017744554898b53065d18f195917e8a83216c0141aa1bf1b3a2a2b3', '37fd0f1a11dfc6070c3aeff634aad0559da3be52001844fa105031bd5702170b', '2026-03-02 12:00:00.019+00', 201, '{"Content-Type":["text/plain;charset=UTF-8"],"Location":["/sales/sale@01a2cbf35bc37bfe90b38544ed47c392"]}', '\x5265c3a7752073616c65403031613263626633356263333762666539306233383534346564343763333932'),
('a4b7d94783665b4743c7fb3b8eda1242a17e27db12d3c39563bef037e9ec496e', '705cbdee4787e64c2eea54f07a4a3b2b4c8ccc17f6a0348d207d5d79425ba513', '2026-03-02 12:00:00.023+00', 402, '{"Content-Type":["text/plain;charset=UTF-8"],"Location":["/sales/sale@01a2cbf35c2c7b46bf4d5e69e6f7ef34"]}', '\x5265c3a7752073616c65403031613263626633356332633762343662663464356536396536663765663334'),
('ed03e024d2c61afd64f5d7d29914b3af148aac9dac4dd8ee5b43f5e3bd011c24', '9af057370203a0171643fbb498507773d5681b75ac0f6a7f5c1c6fc6afbd4dec', '2026-03-02 12:00:00.027+00', 201, '{"Content-Type":["text/plain;charset=UTF-8"],"Location":["/sales/sale@01a2cbf35c7876cebb63701eb9b5b5cd"]}', NULL);
ALTER TABLE ONLY public.sale ADD CONSTRAINT sale_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.smartid_erasures ADD CONSTRAINT smartid_erasures_pkey PRIMARY KEY (subject, change_id);
ALTER TABLE ONLY public.smartid_history ADD CONSTRAINT smartid_history_pkey PRIMARY KEY (entity_id, tenant, version_number);
ALTER TABLE ONLY public.smartid_request ADD CONSTRAINT smartid_request_pkey PRIMARY KEY (request_key);
CREATE INDEX smartid_erasures_time ON public.smartid_erasures USING btree (kind, changed_at);
CREATE INDEX smartid_history_actor ON public.smartid_history USING btree (actor, changed_at) WHERE (actor IS NOT NULL);
CREATE INDEX smartid_history_mark ON public.smartid_history USING btree (trash_mark, changed_at) WHERE (trash_mark IS NOT NULL);
CREATE INDEX smartid_history_time ON public.smartid_history USING btree (changed_at);
CREATE INDEX smartid_history_type ON public.smartid_history USING btree (entity_type, status, changed_at);
CREATE INDEX smartid_request_expiry ON public.smartid_request USING btree (expires_at);
