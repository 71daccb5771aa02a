CREATE TABLE `Claim` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `label` varchar(255) DEFAULT NULL, `reference` varchar(255) DEFAULT NULL, `tenant` varchar(255) NOT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Claim` VALUES
(0,1,'claim@7f0a9ffa49350c0e19d90a5df3f13a992bcea50898045f7f979828b9b941d0de','first','R-1','acme'),
(0,1,'claim@adcb54bb844a761ec5f391aa0ffbf91dceeec00b4f2e463da8852908ca8e0724','first','R-1','Zoë.b_c');
CREATE TABLE `Contract` ( `id` bigint(20) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, `tenant` varchar(255) NOT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Contract` VALUES
(1,0,2,'acme','acme'),
(2,418231536334611886,2,'first','acme'),
(4,0,2,'Zoë.b_c','Zoë.b_c'),
(5,7060599235760593369,2,'first','Zoë.b_c');
CREATE TABLE `Tariff` ( `id` bigint(20) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Tariff` VALUES
(1,0,1,'first');
CREATE TABLE `smartid_erasures` ( `changed_at` datetime(6) NOT NULL, `kind` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `change_id` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `subject` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `actor` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `field_names` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `reason` varchar(2000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `tenant` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`subject`,`change_id`), KEY `smartid_erasures_time` (`kind`,`changed_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_erasures` VALUES
('2026-03-01 12:00:00.010000','erased','00064bf535af37101b71c0021fd3c0a0','contract@3',NULL,'',NULL,'acme'),
('2026-03-01 12:00:00.021000','erased','00064bf535af6208e35941ef74005ba6','contract@6',NULL,'',NULL,'Zoë.b_c');
CREATE TABLE `smartid_history` ( `changed_at` datetime(6) NOT NULL, `trash_mark` bigint(20) DEFAULT NULL, `version_number` bigint(20) NOT NULL, `kind` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `status` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `change_id` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `entity_type` varchar(63) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `entity_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `trash_root` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `actor` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `reason` varchar(2000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `state` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `tenant` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`entity_id`,`tenant`,`version_number`), KEY `smartid_history_type` (`entity_type`,`status`,`changed_at`), KEY `smartid_history_time` (`changed_at`), KEY `smartid_history_actor` (`actor`,`changed_at`), KEY `smartid_history_mark` (`trash_mark`,`changed_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_history` VALUES
('2026-03-01 12:00:00.011000',NULL,1,'created','live','00064bf535af3af810b723a9f22d26f7','claim','claim@7f0a9ffa49350c0e19d90a5df3f13a992bcea50898045f7f979828b9b941d0de',NULL,NULL,NULL,'{\"label\":\"first\",\"reference\":\"R-1\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.022000',NULL,1,'created','live','00064bf535af65f04046901e1faf20e4','claim','claim@adcb54bb844a761ec5f391aa0ffbf91dceeec00b4f2e463da8852908ca8e0724',NULL,NULL,NULL,'{\"label\":\"first\",\"reference\":\"R-1\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.002000',NULL,1,'created','live','00064bf535af17d0938105f043746d39','contract','contract@1',NULL,NULL,NULL,'{\"label\":\"first\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.008000',NULL,2,'changed','live','00064bf535af2f4033d2e11d336dcb4d','contract','contract@1',NULL,NULL,NULL,'{\"label\":\"acme\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.004000',NULL,1,'created','live','00064bf535af1fa0f715b7849aafdf97','contract','contract@2',NULL,NULL,NULL,'{\"label\":\"first\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.009000',418231536334611886,2,'changed','trashed','00064bf535af3328b63bbf0220da99a2','contract','contract@2','contract@2',NULL,NULL,'{\"label\":\"first\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.013000',NULL,1,'created','live','00064bf535af42c8109d9274e3cd6902','contract','contract@4',NULL,NULL,NULL,'{\"label\":\"first\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.019000',NULL,2,'changed','live','00064bf535af5a389f1cf0e0b570ee11','contract','contract@4',NULL,NULL,NULL,'{\"label\":\"Zoë.b_c\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9896e1608aa554176f','contract','contract@5',NULL,NULL,NULL,'{\"label\":\"first\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.020000',7060599235760593369,2,'changed','trashed','00064bf535af5e20d1cac0a9782ad533','contract','contract@5','contract@5',NULL,NULL,'{\"label\":\"first\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.014000',NULL,1,'created','live','00064bf535af46b033386a5f1538f5bb','tag','tag@Zo~C3~AB_-b__c.urgent',NULL,NULL,NULL,'{\"color\":null,\"description\":null,\"name\":\"Urgent\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.003000',NULL,1,'created','live','00064bf535af1bb8a79afec0fd5156af','tag','tag@acme.urgent',NULL,NULL,NULL,'{\"color\":null,\"description\":null,\"name\":\"Urgent\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.003000',NULL,1,'created','live','00064bf535af1bb8a79afec0fd5156af','tagLink','tagLink@contract@1@tag@acme.urgent',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@acme.urgent\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388971f9227b4d334c0','tagLink','tagLink@contract@2@tag@acme.urgent',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@acme.urgent\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.009000',418231536334611886,2,'changed','trashed','00064bf535af3328b63bbf0220da99a2','tagLink','tagLink@contract@2@tag@acme.urgent','contract@2',NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@acme.urgent\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.014000',NULL,1,'created','live','00064bf535af46b033386a5f1538f5bb','tagLink','tagLink@contract@4@tag@Zo~7EC3~7EAB_-b__c.urgent',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@Zo~C3~AB_-b__c.urgent\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.016000',NULL,1,'created','live','00064bf535af4e80bddf8599dc4830fc','tagLink','tagLink@contract@5@tag@Zo~7EC3~7EAB_-b__c.urgent',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@Zo~C3~AB_-b__c.urgent\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.020000',7060599235760593369,2,'changed','trashed','00064bf535af5e20d1cac0a9782ad533','tagLink','tagLink@contract@5@tag@Zo~7EC3~7EAB_-b__c.urgent','contract@5',NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@Zo~C3~AB_-b__c.urgent\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.023000',NULL,1,'created','live','00064bf535af69d80b7e603afdb8a89a','tagLink','tagLink@tariff@1@tag@Zo~7EC3~7EAB_-b__c.urgent',NULL,NULL,NULL,'{\"data\":\"{\\\"for\\\":\\\"Zoë.b_c\\\"}\",\"tag\":\"tag@Zo~C3~AB_-b__c.urgent\",\"tenant\":\"Zoë.b_c\"}','Zoë.b_c'),
('2026-03-01 12:00:00.012000',NULL,1,'created','live','00064bf535af3ee0c2346a475418f7d1','tagLink','tagLink@tariff@1@tag@acme.urgent',NULL,NULL,NULL,'{\"data\":\"{\\\"for\\\":\\\"acme\\\"}\",\"tag\":\"tag@acme.urgent\",\"tenant\":\"acme\"}','acme'),
('2026-03-01 12:00:00.001000',NULL,1,'created','live','00064bf535af13e8e2d6b5c9db696d6e','tariff','tariff@1',NULL,NULL,NULL,'{\"label\":\"first\"}','');
CREATE TABLE `smartid_once` ( `derived_key` varchar(128) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `first_call` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`derived_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_once` VALUES
('claim@7f0a9ffa49350c0e19d90a5df3f13a992bcea50898045f7f979828b9b941d0de','{\"label\":[\"6f413e8caec5fadc27c4a88e825257a1\"]}'),
('claim@adcb54bb844a761ec5f391aa0ffbf91dceeec00b4f2e463da8852908ca8e0724','{\"label\":[\"9bf0319ad7accc6785c3f63f3fee4bf6\"]}');
CREATE TABLE `smartid_tag` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `color` varchar(20) DEFAULT NULL, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `description` varchar(2000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `name` varchar(1000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `tenant` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_tag` VALUES
(0,1,NULL,'tag@Zo~C3~AB_-b__c.urgent',NULL,'Urgent','Zoë.b_c'),
(0,1,NULL,'tag@acme.urgent',NULL,'Urgent','acme');
CREATE TABLE `smartid_tag_link` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `smartid_source` varchar(512) CHARACTER SET ascii COLLATE ascii_bin GENERATED ALWAYS AS (substr(left(`id`,octet_length(`id`) - octet_length(substring_index(`id`,'@',-2)) - 1),locate('@',`id`) + 1)) STORED, `smartid_target` varchar(512) CHARACTER SET ascii COLLATE ascii_bin GENERATED ALWAYS AS (substring_index(`id`,'@',-2)) STORED, `tag_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `entity_key` varchar(512) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `link_data` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `tenant` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`id`), KEY `smartid_source_95u8t5huu69pi95msdakrtul3` (`smartid_source`,`smartid_target`), KEY `smartid_target_95u8t5huu69pi95msdakrtul3` (`smartid_target`,`smartid_source`), KEY `smartid_tag_link_tag` (`tag_id`), CONSTRAINT `smartid_tag_link_tag` FOREIGN KEY (`tag_id`) REFERENCES `smartid_tag` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_tag_link` VALUES
(0,1,'tagLink@contract@1@tag@acme.urgent','contract@1','tag@acme.urgent','tag@acme.urgent','1','{}','acme'),
(418231536334611886,2,'tagLink@contract@2@tag@acme.urgent','contract@2','tag@acme.urgent','tag@acme.urgent','2','{}','acme'),
(0,1,'tagLink@contract@4@tag@Zo~7EC3~7EAB_-b__c.urgent','contract@4','tag@Zo~7EC3~7EAB_-b__c.urgent','tag@Zo~C3~AB_-b__c.urgent','4','{}','Zoë.b_c'),
(7060599235760593369,2,'tagLink@contract@5@tag@Zo~7EC3~7EAB_-b__c.urgent','contract@5','tag@Zo~7EC3~7EAB_-b__c.urgent','tag@Zo~C3~AB_-b__c.urgent','5','{}','Zoë.b_c'),
(0,1,'tagLink@tariff@1@tag@Zo~7EC3~7EAB_-b__c.urgent','tariff@1','tag@Zo~7EC3~7EAB_-b__c.urgent','tag@Zo~C3~AB_-b__c.urgent','1','{\"for\":\"Zoë.b_c\"}','Zoë.b_c'),
(0,1,'tagLink@tariff@1@tag@acme.urgent','tariff@1','tag@acme.urgent','tag@acme.urgent','1','{\"for\":\"acme\"}','acme');
