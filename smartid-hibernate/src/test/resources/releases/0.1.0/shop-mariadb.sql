CREATE SEQUENCE `BySequence_SEQ` start with 1 minvalue 1 maxvalue 9223372036854775806 increment by 50 nocache nocycle ENGINE=InnoDB;
DO SETVAL(`BySequence_SEQ`, 51, 0);
CREATE TABLE `Album` ( `id` bigint(20) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album` VALUES
(1,0,4,'first');
CREATE TABLE `Album_Country` ( `Album_id` bigint(20) NOT NULL, `markets_id` bigint(20) NOT NULL, PRIMARY KEY (`Album_id`,`markets_id`), KEY `FK6k3q7ejendrukcxu26jgcc394` (`markets_id`), CONSTRAINT `FK6k3q7ejendrukcxu26jgcc394` FOREIGN KEY (`markets_id`) REFERENCES `Country` (`id`), CONSTRAINT `FKj5i5wpskwi000lrpp3squud7g` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_Country` VALUES
(1,7);
CREATE TABLE `Album_credits` ( `credits_ORDER` int(11) NOT NULL CHECK (`credits_ORDER` >= 0), `Album_id` bigint(20) NOT NULL, `credits` varchar(255) DEFAULT NULL, PRIMARY KEY (`credits_ORDER`,`Album_id`), KEY `FK49gig0p0mr9s670tpk76y62oc` (`Album_id`), CONSTRAINT `FK49gig0p0mr9s670tpk76y62oc` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_credits` VALUES
(0,1,'b'),
(2,1,'a');
CREATE TABLE `Album_fans` ( `Album_id` bigint(20) NOT NULL, `fans_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, PRIMARY KEY (`Album_id`,`fans_id`), KEY `FKp2fpe93dlc29bitjkvs9w5a2c` (`fans_id`), CONSTRAINT `FK4alht9xlg4bfqdkj098fhojdj` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`), CONSTRAINT `FKp2fpe93dlc29bitjkvs9w5a2c` FOREIGN KEY (`fans_id`) REFERENCES `Customer` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_fans` VALUES
(1,'customer@main'),
(1,'customer@trashed');
CREATE TABLE `Album_mentions` ( `Album_id` bigint(20) NOT NULL, `mentions` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, UNIQUE KEY `UK8iyk8oe1dqsgctvv8hsp65wrf` (`Album_id`,`mentions`), CONSTRAINT `FKshexjcj99l9xmmvhabk9sbaiu` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_mentions` VALUES
(1,'customer@main'),
(1,'customer@unknown');
CREATE TABLE `Album_moods` ( `Album_id` bigint(20) NOT NULL, `moods` varchar(255) DEFAULT NULL, KEY `FKa1qmjm0spa9uljwcpfgqachfm` (`Album_id`), CONSTRAINT `FKa1qmjm0spa9uljwcpfgqachfm` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_moods` VALUES
(1,'sad'),
(1,'calm'),
(1,'sad');
CREATE TABLE `Album_playlist` ( `playlist_ORDER` int(11) NOT NULL CHECK (`playlist_ORDER` >= 0), `Album_id` bigint(20) NOT NULL, `playlist_id` bigint(20) NOT NULL, PRIMARY KEY (`playlist_ORDER`,`Album_id`), KEY `FKdt3w2gu0tbcf7jxe5c0pykktn` (`playlist_id`), KEY `FK3t6j3q90rnibf5issbadg60nr` (`Album_id`), CONSTRAINT `FK3t6j3q90rnibf5issbadg60nr` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`), CONSTRAINT `FKdt3w2gu0tbcf7jxe5c0pykktn` FOREIGN KEY (`playlist_id`) REFERENCES `Track` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_playlist` VALUES
(2,1,1),
(1,1,2),
(0,1,3);
CREATE TABLE `Album_prices` ( `amount` decimal(38,2) DEFAULT NULL, `currency` varchar(3) DEFAULT NULL, `Album_id` bigint(20) NOT NULL, UNIQUE KEY `UKomyffvlb5xwr4261n3iubmesu` (`Album_id`,`amount`,`currency`), CONSTRAINT `FKhe13yqqbjhng4xo3yxqrk8ftj` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_prices` VALUES
(2.50,'EUR',1),
(10.00,'EUR',1);
CREATE TABLE `Album_ratings` ( `ratings` int(11) DEFAULT NULL, `Album_id` bigint(20) NOT NULL, UNIQUE KEY `UKmx4kbch79crv52hqtcevjx03k` (`Album_id`,`ratings`), CONSTRAINT `FK6r0amgprl13vwof6byu4n9gh8` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_ratings` VALUES
(1,1),
(9,1),
(10,1);
CREATE TABLE `Album_reviews` ( `Album_id` bigint(20) NOT NULL, `reviewer` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `reviews` varchar(255) DEFAULT NULL, PRIMARY KEY (`Album_id`,`reviewer`), KEY `FKm8c529xoq7f13svb3p687pa7x` (`reviewer`), CONSTRAINT `FK4xni1qg5fo2u8ctt6iofhexc3` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`), CONSTRAINT `FKm8c529xoq7f13svb3p687pa7x` FOREIGN KEY (`reviewer`) REFERENCES `Customer` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_reviews` VALUES
(1,'customer@main','good');
CREATE TABLE `Album_titles` ( `Album_id` bigint(20) NOT NULL, `titles` varchar(255) DEFAULT NULL, `titles_KEY` varchar(255) NOT NULL, PRIMARY KEY (`Album_id`,`titles_KEY`), CONSTRAINT `FKa97ybb7nlqwc4vn1ioo4n59fg` FOREIGN KEY (`Album_id`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Album_titles` VALUES
(1,'Hello','en');
CREATE TABLE `Animal` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `DTYPE` varchar(31) NOT NULL CHECK (`DTYPE` in ('Animal','Dog')), `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `breed` varchar(255) DEFAULT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Animal` VALUES
(0,2,'Animal','animal@01a2cbf8b7607f7ab7dd71c59ba9343f',NULL,'second'),
(0,2,'Dog','animal@01a2cbf8b76176ad83037b065bc4f1d4','collie','second'),
(8974541869699391539,2,'Dog','animal@01a2cbf8b99572198d1825c2b68f13a4','collie','first');
CREATE TABLE `Attachment` ( `customFlag` bit(1) DEFAULT NULL, `customTime` timestamp(6) NULL DEFAULT NULL, `id` bigint(20) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, `customBytes` varbinary(255) DEFAULT NULL, `attributes` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL CHECK (json_valid(`attributes`)), `content` longblob DEFAULT NULL, `notes` longtext DEFAULT NULL, `thumbnail` longblob DEFAULT NULL, `transcript` longtext DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Attachment` VALUES
(NULL,NULL,1,0,2,'first',NULL,NULL,'',NULL,NULL,''),
(0x01,'2026-07-01 06:00:00.000000',2,0,1,'first',0x637573746F6D,'{\"more\": [1, 2], \"pages\": 3, \"title\": \"\\\"Zoë\\\"\"}',0x00FF,'long text',0x0102,'said');
CREATE TABLE `Booking` ( `seats` int(11) NOT NULL, `createdAt` datetime(6) DEFAULT NULL, `received` datetime(6) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `requestId` uuid DEFAULT NULL, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `label` varchar(255) DEFAULT NULL, `requestKey` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), UNIQUE KEY `smartid_uk_fy67q79c4rmt09lsw5kqv8u5r` (`requestKey`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Booking` VALUES
(2,'2026-12-31 12:00:06.004350','2026-12-31 12:00:06.004350',0,1,'019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f','booking@01a2cbf8bd7a76aabb86f3c86d35de9a','first','0e44a0420c6fa66e28703b0231758222a33466e574dba264736ec7b5d8761bd8');
CREATE TABLE `ByBigInteger` ( `id` decimal(38,0) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByBigInteger` VALUES
(10000000000000000000000000,0,2,'second');
CREATE TABLE `ByBoolean` ( `id` bit(1) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByBoolean` VALUES
(0x01,0,2,'second');
CREATE TABLE `ByByte` ( `id` tinyint(4) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByByte` VALUES
(8,0,2,'second');
CREATE TABLE `ByCharacter` ( `id` varchar(1) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByCharacter` VALUES
('é',0,2,'second');
CREATE TABLE `ByDate` ( `id` date NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByDate` VALUES
('1969-12-31',0,2,'second');
CREATE TABLE `ByDateTime` ( `id` datetime(6) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByDateTime` VALUES
('2026-01-01 00:00:00.000000',0,2,'second');
CREATE TABLE `ByEnum` ( `id` tinyint(4) NOT NULL CHECK (`id` between 0 and 1), `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByEnum` VALUES
(1,0,2,'second');
CREATE TABLE `ByIdentity` ( `id` int(11) NOT NULL AUTO_INCREMENT, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByIdentity` VALUES
(1,0,2,'second');
CREATE TABLE `ByInstant` ( `id` datetime(6) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByInstant` VALUES
('2026-03-29 01:30:00.123456',0,2,'second');
CREATE TABLE `ByParts` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `subject` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `converted` varchar(255) NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`subject`,`converted`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByParts` VALUES
(0,2,'customer@main','desserts','second');
CREATE TABLE `ByReference` ( `line` int(11) NOT NULL, `parent_id` bigint(20) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`line`,`parent_id`), KEY `FK6hbf6xmrxlvrhq2w2jeyg1qt3` (`parent_id`), CONSTRAINT `FK6hbf6xmrxlvrhq2w2jeyg1qt3` FOREIGN KEY (`parent_id`) REFERENCES `BySequence` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByReference` VALUES
(2,1,0,2,'second');
CREATE TABLE `BySequence` ( `id` bigint(20) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `BySequence` VALUES
(1,0,2,'second');
CREATE TABLE `ByShort` ( `id` smallint(6) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByShort` VALUES
(-300,0,2,'second');
CREATE TABLE `ByString` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(255) NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByString` VALUES
(0,2,'Zoë@example.com/~ 1','second');
CREATE TABLE `ByUuid` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` uuid NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `ByUuid` VALUES
(0,2,'019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f','second');
CREATE TABLE `Country` ( `id` bigint(20) NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Country` VALUES
(7,'first');
CREATE TABLE `Customer` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `email` varchar(255) DEFAULT NULL, `label` varchar(255) DEFAULT NULL, `phone` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), UNIQUE KEY `smartid_uk_7vnchkx3maa62njl6r9wid8gv` (`email`,`smartid_trashed`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Customer` VALUES
(0,2,'customer@1001-crm',NULL,'first',NULL),
(0,1,'customer@main','main@example.com','first','555-0100'),
(3836344999454461176,2,'customer@trashed','trashed@example.com','first','555-0100');
CREATE TABLE `Customer_details` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `handle` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), UNIQUE KEY `smartid_uk_eg0o43qxfr3v755rj8tpxuhbw` (`handle`,`smartid_trashed`), CONSTRAINT `FKp3t0y3p6u797w3o2xmwovoj4a` FOREIGN KEY (`id`) REFERENCES `Customer` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Customer_details` VALUES
(0,'customer@main','main'),
(3836344999454461176,'customer@trashed','trashed');
CREATE TABLE `Disc` ( `radius` int(11) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Disc` VALUES
(3,0,2,'shape@01a2cbf8b76177e592fcb040c72c91a8','second'),
(3,4141084661595989124,2,'shape@01a2cbf8b9957dc18d24112b7981213f','first');
CREATE TABLE `Favourite` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `smartid_source` varchar(512) CHARACTER SET ascii COLLATE ascii_bin GENERATED ALWAYS AS (substr(left(`id`,octet_length(`id`) - octet_length(substring_index(`id`,'@',-2)) - 1),locate('@',`id`) + 1)) STORED, `smartid_target` varchar(512) CHARACTER SET ascii COLLATE ascii_bin GENERATED ALWAYS AS (substring_index(`id`,'@',-2)) STORED, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), KEY `smartid_source_gvwyrss6h9c7h3lx9m1qgi6f2` (`smartid_source`,`smartid_target`), KEY `smartid_target_gvwyrss6h9c7h3lx9m1qgi6f2` (`smartid_target`,`smartid_source`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Favourite` VALUES
(6015749358357473370,2,'favourite@customer@1001-crm@customer@main','customer@1001-crm','customer@main','first'),
(0,1,'favourite@customer@1001-crm@seat@a_-b__c.7','customer@1001-crm','seat@a_-b__c.7','first'),
(0,1,'favourite@customer@main@customer@1001-crm','customer@main','customer@1001-crm','first'),
(0,1,'favourite@customer@main@profile@customer~40trashed','customer@main','profile@customer~40trashed','first'),
(3836344999454461176,2,'favourite@customer@trashed@customer@main','customer@trashed','customer@main','first');
CREATE TABLE `Fee` ( `cents` int(11) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `payment_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), KEY `FKh4ib5qf08m9pgqdp11765r2aq` (`payment_id`), CONSTRAINT `FKh4ib5qf08m9pgqdp11765r2aq` FOREIGN KEY (`payment_id`) REFERENCES `Payment` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Fee` VALUES
(30,0,1,'fee@01a2cbf8bd1e75b698970bb826b744c7','payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5','first'),
(30,4112124709556138057,2,'fee@01a2cbf8bd3c75e4a47d69bceb28d18b','payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb','first'),
(30,0,1,'fee@01a2cbf8bd4f764e827704c4426b41e6','payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238','first'),
(30,0,1,'fee@01a2cbf8bd6277b3a72b3eaaf824f2da','payment@8242d5cfa1ae3498c543e3e7e628df7d19159fdf7dd0fc99314518ba48b95a56','first');
CREATE TABLE `Invoice` ( `shelf_place` int(11) DEFAULT NULL, `country_id` bigint(20) DEFAULT NULL, `id` bigint(20) NOT NULL, `jingle_id` bigint(20) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `customer_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `label` varchar(255) DEFAULT NULL, `shelf_hall` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), UNIQUE KEY `smartid_uk_ete0f327ycydn1ovq5595ktxh` (`jingle_id`,`smartid_trashed`), KEY `FKn0bli2fn3ep03r2v76sgbvbb` (`country_id`), KEY `FKky1nwqx5xt33g54s1in3el5m1` (`customer_id`), KEY `FKm3bvcs276scx6gi6tvcxeevp8` (`shelf_place`,`shelf_hall`), CONSTRAINT `FK518edfw6o594flxugtv6m9gi` FOREIGN KEY (`jingle_id`) REFERENCES `Track` (`id`), CONSTRAINT `FKky1nwqx5xt33g54s1in3el5m1` FOREIGN KEY (`customer_id`) REFERENCES `Customer` (`id`), CONSTRAINT `FKm3bvcs276scx6gi6tvcxeevp8` FOREIGN KEY (`shelf_place`, `shelf_hall`) REFERENCES `Shelf` (`place`, `hall`), CONSTRAINT `FKn0bli2fn3ep03r2v76sgbvbb` FOREIGN KEY (`country_id`) REFERENCES `Country` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Invoice` VALUES
(7,7,1,11,0,1,'customer@trashed','first','main'),
(7,7,2,12,5670039891215267352,2,'customer@main','first','main'),
(7,7,3,13,0,3,'customer@main','first','main');
CREATE TABLE `InvoiceLine` ( `id` bigint(20) NOT NULL, `invoice_id` bigint(20) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), KEY `FKjfi3vbyuv53o5344ef1x18rtu` (`invoice_id`), CONSTRAINT `FKjfi3vbyuv53o5344ef1x18rtu` FOREIGN KEY (`invoice_id`) REFERENCES `Invoice` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `InvoiceLine` VALUES
(11,1,0,1,'first'),
(12,1,3943043747588405522,2,'first'),
(21,2,5670039891215267352,2,'first'),
(22,2,5027765857629882955,2,'first'),
(31,3,0,3,'first');
CREATE TABLE `Note` ( `id` bigint(20) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `subject` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `draft` varchar(255) DEFAULT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Note` VALUES
(1,0,4,NULL,NULL,'fourth');
CREATE TABLE `Payment` ( `amount` decimal(38,2) DEFAULT NULL, `currency` varchar(3) DEFAULT NULL, `createdAt` datetime(6) DEFAULT NULL, `received` datetime(6) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `payer_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `account` varchar(255) DEFAULT NULL, `channel` varchar(255) DEFAULT NULL, `label` varchar(255) DEFAULT NULL, `memo` varchar(255) DEFAULT NULL, `reference` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), KEY `FKff0ewlrg80xuknvuqbryuuhis` (`payer_id`), CONSTRAINT `FKff0ewlrg80xuknvuqbryuuhis` FOREIGN KEY (`payer_id`) REFERENCES `Customer` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Payment` VALUES
(99.00,'EUR','2026-12-31 12:00:05.914778','2026-12-31 12:00:05.914681',0,2,'payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5','customer@main','Zoë','web','first','2f8e04a0-316c-45da-a05b-dc69565fd6f3:May','edited'),
(10.00,'EUR','2026-12-31 12:00:05.985569','2026-12-31 12:00:05.985476',0,1,'payment@8242d5cfa1ae3498c543e3e7e628df7d19159fdf7dd0fc99314518ba48b95a56','customer@main','Zoë','web','first','fa3db2fc-ed15-4f22-95b2-b1c3867b8c7c:May','persisted'),
(10.00,'EUR','2026-12-31 12:00:05.944798','2026-12-31 12:00:05.944702',4112124709556138057,2,'payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb','customer@main','Zoë','web','first','596cbd2e-5b31-4b20-9023-e2d97ff3532d:May','trashed'),
(10.00,'EUR','2026-12-31 12:00:05.961791','2026-12-31 12:00:05.961702',0,2,'payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238','customer@main','Zoë','web','first',NULL,'redacted');
CREATE TABLE `Payment_purposes` ( `Payment_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `purposes` varchar(255) DEFAULT NULL, UNIQUE KEY `UK7ax9807q9wef2esb9udmeo5os` (`Payment_id`,`purposes`), CONSTRAINT `FK3blfxrbn0ruhxt13xtt3kwgb2` FOREIGN KEY (`Payment_id`) REFERENCES `Payment` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Payment_purposes` VALUES
('payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5','heating'),
('payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5','rent'),
('payment@8242d5cfa1ae3498c543e3e7e628df7d19159fdf7dd0fc99314518ba48b95a56','heating'),
('payment@8242d5cfa1ae3498c543e3e7e628df7d19159fdf7dd0fc99314518ba48b95a56','rent'),
('payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb','heating'),
('payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb','rent'),
('payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238','heating'),
('payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238','rent');
CREATE TABLE `Profile` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Profile` VALUES
(0,1,'profile@customer@main','first'),
(3836344999454461176,2,'profile@customer@trashed','first');
CREATE TABLE `Reading` ( `alarm` time DEFAULT NULL, `amount` decimal(38,2) DEFAULT NULL, `birthday` date DEFAULT NULL, `currency` varchar(3) DEFAULT NULL, `duration` decimal(21,0) DEFAULT NULL, `flag` bit(1) NOT NULL, `letter` varchar(1) DEFAULT NULL, `named` tinyint(4) DEFAULT NULL CHECK (`named` between 0 and 1), `quantity` decimal(38,2) DEFAULT NULL, `shelf_place` int(11) DEFAULT NULL, `vintage` int(11) DEFAULT NULL, `country_id` bigint(20) DEFAULT NULL, `instant` datetime(6) DEFAULT NULL, `landed` datetime(6) DEFAULT NULL, `meeting` datetime(6) DEFAULT NULL, `shipped` datetime(6) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `whole` bigint(20) NOT NULL, `reference` uuid DEFAULT NULL, `customer_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `subject` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `absent` varchar(255) DEFAULT NULL, `billed` varchar(255) DEFAULT NULL, `converted` varchar(255) DEFAULT NULL, `label` varchar(255) DEFAULT NULL, `shelf_hall` varchar(255) DEFAULT NULL, `bytes` varbinary(255) DEFAULT NULL, PRIMARY KEY (`id`), KEY `FKlgcge63g8y83524525c7oty7s` (`country_id`), KEY `FK35n9vywoalxknf1c6okbr7780` (`customer_id`), KEY `FKnad6a6d69hyu2asob02kihx53` (`shelf_place`,`shelf_hall`), CONSTRAINT `FK35n9vywoalxknf1c6okbr7780` FOREIGN KEY (`customer_id`) REFERENCES `Customer` (`id`), CONSTRAINT `FKlgcge63g8y83524525c7oty7s` FOREIGN KEY (`country_id`) REFERENCES `Country` (`id`), CONSTRAINT `FKnad6a6d69hyu2asob02kihx53` FOREIGN KEY (`shelf_place`, `shelf_hall`) REFERENCES `Shelf` (`place`, `hall`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Reading` VALUES
('07:30:00',10.00,'1969-12-31','EUR',1500000000,0x01,'é',1,10.50,7,1999,7,'2001-05-01 12:00:00.000000','2001-07-01 14:00:00.000000','2001-01-01 00:00:00.000000','2001-01-01 04:30:00.000000',0,1,10,'019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f','customer@main','reading@b8bc3b546ca2b62ce1740fc38912446e3266f77263c63eb64b82b27b959529af','customer@main',NULL,'2001-05','desserts','first','main',0x00FF);
CREATE TABLE `Sample` ( `alarm` time DEFAULT NULL, `amount` decimal(38,2) DEFAULT NULL, `currency` varchar(3) DEFAULT NULL, `dateOnly` date DEFAULT NULL, `duration` decimal(21,0) DEFAULT NULL, `huge` decimal(30,0) DEFAULT NULL, `letter` varchar(1) DEFAULT NULL, `measure` double DEFAULT NULL, `opens` time DEFAULT NULL, `ratio` float DEFAULT NULL, `small` smallint(6) NOT NULL, `sqlDate` date DEFAULT NULL, `sqlTime` time DEFAULT NULL, `tender` varchar(3) DEFAULT NULL, `timeOnly` time DEFAULT NULL, `tiny` tinyint(4) NOT NULL, `vintage` int(11) DEFAULT NULL, `homeOffset` varchar(6) DEFAULT NULL, `calendar` datetime(6) DEFAULT NULL, `id` bigint(20) NOT NULL, `landed` datetime(6) DEFAULT NULL, `meeting` datetime(6) DEFAULT NULL, `shipped` datetime(6) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `sqlTimestamp` datetime(6) DEFAULT NULL, `utilDate` datetime(6) DEFAULT NULL, `city` varchar(255) DEFAULT NULL, `converted` varchar(255) DEFAULT NULL, `doorCode` varchar(255) DEFAULT NULL, `homeZone` varchar(255) DEFAULT NULL, `javaClass` varchar(255) DEFAULT NULL, `label` varchar(255) DEFAULT NULL, `letters` varchar(255) DEFAULT NULL, `locale` varchar(255) DEFAULT NULL, `officeZone` varchar(255) DEFAULT NULL, `passwordHash` varchar(255) DEFAULT NULL, `resetToken` varchar(255) DEFAULT NULL, `stage` varchar(255) DEFAULT 'fresh', `street` varchar(255) DEFAULT NULL, `website` varchar(255) DEFAULT NULL, `bytes` varbinary(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Sample` VALUES
(NULL,NULL,NULL,NULL,NULL,NULL,NULL,0.1,NULL,NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,1,NULL,NULL,NULL,0,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'first',NULL,NULL,NULL,NULL,'kept',NULL,NULL,NULL,NULL),
('07:30:00',10.00,'EUR','2026-02-28',1500000000,10000000000000000000000000,'é',1e-300,'13:00:00',0.1,300,'1969-12-31','07:30:15','EUR','23:59:59',-8,1999,'+02:00','2026-07-01 10:00:00.000000',2,'2026-07-01 14:00:00.000000','2026-01-01 00:00:00.000000','2026-01-01 04:30:00.000000',0,2,'2026-07-01 06:00:00.123456','2023-11-14 17:13:20.123000',NULL,'desserts','1234','Europe/Dublin','java.lang.String','first','ab','fr_CA','Asia/Tokyo','not in any version','kept','fresh','Quay 7','file:/catalog?page=1',0x00FF07);
CREATE TABLE `Seat` ( `place` int(11) NOT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `hall` varchar(255) NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`place`,`hall`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Seat` VALUES
(7,0,2,'a.b_c','second');
CREATE TABLE `Shape` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Shape` VALUES
(0,2,'shape@01a2cbf8b7617072a23388e8d35e9eef','second');
CREATE TABLE `Shelf` ( `place` int(11) NOT NULL, `hall` varchar(255) NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`place`,`hall`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Shelf` VALUES
(7,'main','first');
CREATE TABLE `Simple` ( `birthday` date DEFAULT NULL, `flag` bit(1) DEFAULT NULL, `ordinal` tinyint(4) DEFAULT NULL CHECK (`ordinal` between 0 and 1), `price` decimal(10,2) DEFAULT NULL, `revision` int(11) NOT NULL, `whole` int(11) DEFAULT NULL, `big` bigint(20) DEFAULT NULL, `instant` datetime(6) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `reference` uuid DEFAULT NULL, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `subject` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `body` varchar(255) DEFAULT NULL, `label` varchar(255) DEFAULT NULL, `named` enum('LARGE','SMALL') DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Simple` VALUES
('1969-12-31',0x01,1,10.00,1,-7,9223372036854775807,'2026-03-29 01:30:00.123456',0,2,'019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f','simple@01a2cbf8b62f7a66bb60604d14bccbf4','customer@zo~C3~AB~40example.com','Zoë\'s \"text\" \\ \n	 😀 </script>; --','first','SMALL'),
('1969-12-31',0x01,1,10.00,0,-7,9223372036854775807,'2026-03-29 01:30:00.123456',0,1,'019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f','simple@01a2cbf8b630753f9f015655da89c78a','customer@zo~C3~AB~40example.com','Zoë\'s \"text\" \\ \n	 😀 </script>; --','first','SMALL');
CREATE TABLE `Track` ( `place` int(11) DEFAULT NULL CHECK (`place` >= 0), `album_id` bigint(20) DEFAULT NULL, `bonus_of` bigint(20) DEFAULT NULL, `id` bigint(20) NOT NULL, `single_of` bigint(20) DEFAULT NULL, `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `label` varchar(255) DEFAULT NULL, `side` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), KEY `FKbvgarccx945r5j9owhpoyh2hx` (`album_id`), KEY `FKg2iaqdl8c6lif4vl4dpvpok8x` (`single_of`), KEY `FK1wlela2cyumte8a0efut80mp` (`bonus_of`), CONSTRAINT `FK1wlela2cyumte8a0efut80mp` FOREIGN KEY (`bonus_of`) REFERENCES `Album` (`id`), CONSTRAINT `FKbvgarccx945r5j9owhpoyh2hx` FOREIGN KEY (`album_id`) REFERENCES `Album` (`id`), CONSTRAINT `FKg2iaqdl8c6lif4vl4dpvpok8x` FOREIGN KEY (`single_of`) REFERENCES `Album` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Track` VALUES
(0,1,NULL,1,NULL,0,1,'first',NULL),
(1,1,NULL,2,NULL,1258354270829398679,2,'first',NULL),
(2,1,NULL,3,NULL,0,1,'first',NULL),
(NULL,NULL,NULL,4,1,0,1,'first','A'),
(NULL,NULL,1,5,NULL,0,1,'first',NULL),
(NULL,NULL,NULL,11,NULL,0,1,'first',NULL),
(NULL,NULL,NULL,12,NULL,5670039891215267352,2,'first',NULL),
(NULL,NULL,NULL,13,NULL,0,3,'first',NULL),
(NULL,NULL,NULL,21,NULL,8276443678758811097,3,'bulk',NULL),
(NULL,NULL,NULL,22,NULL,8314145624747722872,2,'first',NULL),
(NULL,NULL,NULL,23,NULL,7786270543860933095,2,'first',NULL),
(NULL,NULL,NULL,24,NULL,0,3,'replaced',NULL),
(NULL,NULL,NULL,25,NULL,0,3,'first',NULL),
(NULL,NULL,NULL,26,NULL,0,1,'bulk',NULL),
(NULL,NULL,NULL,27,NULL,0,2,'outside',NULL),
(NULL,NULL,NULL,30,NULL,0,2,'second',NULL),
(NULL,NULL,NULL,31,NULL,0,1,'older',NULL),
(NULL,NULL,NULL,32,NULL,1000000032,1,'older',NULL),
(NULL,NULL,NULL,33,NULL,0,0,'older',NULL);
CREATE TABLE `Truck` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `plate` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`), UNIQUE KEY `smartid_uk_jbisetcnfo36hu2kymmmv0uaa` (`plate`,`smartid_trashed`), CONSTRAINT `FK5b7qnlumm5uqs4wb6sqrdmw5u` FOREIGN KEY (`id`) REFERENCES `Vehicle` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Truck` VALUES
(0,'vehicle@01a2cbf8b7617a648be9df05f1cb0e67','A-1'),
(1050968525437408699,'vehicle@01a2cbf8b9957b6b9a3870fd697e41df','B-2');
CREATE TABLE `Vehicle` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `label` varchar(255) DEFAULT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `Vehicle` VALUES
(0,2,'vehicle@01a2cbf8b761722fa2a2c13ca5e84657','second'),
(0,2,'vehicle@01a2cbf8b7617a648be9df05f1cb0e67','second'),
(1050968525437408699,2,'vehicle@01a2cbf8b9957b6b9a3870fd697e41df','first');
CREATE TABLE `smartid_erasures` ( `changed_at` datetime(6) NOT NULL, `kind` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `change_id` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `subject` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `actor` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `field_names` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `reason` varchar(2000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `tenant` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`subject`,`change_id`), KEY `smartid_erasures_time` (`kind`,`changed_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_erasures` VALUES
('2026-04-01 12:00:00.053000','purged','00064e64d2c47f085db2ff72658b1893','29265842-d0cb-3462-b5dc-9c3d49325e85','dpo','','Request 12',''),
('2026-04-01 12:00:00.057000','redacted','00064e64d2c48ea8413be06afd9b8d92','customer@1001-crm','dpo','phone','Request 12',''),
('2026-04-01 12:00:00.060000','erased','00064e64d2c49a60006a27726ecfd3fd','customer@erased','dpo','','Request 12',''),
('2026-04-01 12:00:00.055000','redacted','00064e64d2c486d878d97a47c0a89296','note','dpo','draft','Request 12',''),
('2026-03-01 12:00:00.033000','redacted','00064bf535af90e8b3653913b1800828','payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238',NULL,'memo',NULL,'');
CREATE TABLE `smartid_history` ( `changed_at` datetime(6) NOT NULL, `trash_mark` bigint(20) DEFAULT NULL, `version_number` bigint(20) NOT NULL, `kind` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `status` varchar(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `change_id` varchar(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `entity_type` varchar(63) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `entity_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `trash_root` varchar(512) CHARACTER SET ascii COLLATE ascii_bin DEFAULT NULL, `actor` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `reason` varchar(2000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `state` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `tenant` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`entity_id`,`tenant`,`version_number`), KEY `smartid_history_type` (`entity_type`,`status`,`changed_at`), KEY `smartid_history_time` (`changed_at`), KEY `smartid_history_actor` (`actor`,`changed_at`), KEY `smartid_history_mark` (`trash_mark`,`changed_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_history` VALUES
('2026-03-01 12:00:00.012000',NULL,1,'created','live','00064bf535af3ee0b809de45e2e32317','album','album@1',NULL,NULL,NULL,'{\"bonus\":[\"track@5\"],\"credits\":[\"b\",null,\"a\"],\"fans\":[\"customer@main\",\"customer@trashed\"],\"label\":\"first\",\"markets\":[{\"key\":7}],\"mentions\":[\"customer@main\",\"customer@unknown\"],\"moods\":[\"calm\",\"sad\",\"sad\"],\"playlist\":[\"track@3\",\"track@2\",\"track@1\"],\"prices\":[{\"amount\":10.00,\"currency\":\"EUR\"}],\"ratings\":[10,9],\"reviews\":[{\"key\":\"customer@main\",\"value\":\"good\"}],\"titles\":[{\"key\":\"de\",\"value\":\"Hallo\"},{\"key\":\"en\",\"value\":\"Hello\"}]}',''),
('2026-03-01 12:00:00.013000',NULL,2,'changed','live','00064bf535af42c807180959d8529531','album','album@1',NULL,NULL,NULL,'{\"bonus\":[\"track@5\"],\"credits\":[\"b\",null,\"a\"],\"fans\":[\"customer@main\",\"customer@trashed\"],\"label\":\"first\",\"markets\":[{\"key\":7}],\"mentions\":[\"customer@main\",\"customer@unknown\"],\"moods\":[\"calm\",\"sad\",\"sad\"],\"playlist\":[\"track@3\",\"track@2\",\"track@1\"],\"prices\":[{\"amount\":10.00,\"currency\":\"EUR\"},{\"amount\":2.50,\"currency\":\"EUR\"}],\"ratings\":[1,10,9],\"reviews\":[{\"key\":\"customer@main\",\"value\":\"good\"}],\"titles\":[{\"key\":\"en\",\"value\":\"Hello\"}]}',''),
('2026-04-01 12:00:00.058000',NULL,3,'changed','live','00064e64d2c49290eb23774d97b83406','album','album@1',NULL,NULL,NULL,'{\"bonus\":[\"track@5\"],\"credits\":[\"b\",null,\"a\"],\"fans\":[\"customer@main\",\"customer@trashed\"],\"label\":\"first\",\"markets\":[{\"key\":7}],\"mentions\":[\"customer@erased\",\"customer@main\",\"customer@unknown\"],\"moods\":[\"calm\",\"sad\",\"sad\"],\"playlist\":[\"track@3\",\"track@2\",\"track@1\"],\"prices\":[{\"amount\":10.00,\"currency\":\"EUR\"},{\"amount\":2.50,\"currency\":\"EUR\"}],\"ratings\":[1,10,9],\"reviews\":[{\"key\":\"customer@main\",\"value\":\"good\"}],\"titles\":[{\"key\":\"en\",\"value\":\"Hello\"}]}',''),
('2026-04-01 12:00:00.059000',NULL,4,'changed','live','00064e64d2c496786be7967fe1be6176','album','album@1',NULL,NULL,NULL,'{\"bonus\":[\"track@5\"],\"credits\":[\"b\",null,\"a\"],\"fans\":[\"customer@main\",\"customer@trashed\"],\"label\":\"first\",\"markets\":[{\"key\":7}],\"mentions\":[\"customer@main\",\"customer@unknown\"],\"moods\":[\"calm\",\"sad\",\"sad\"],\"playlist\":[\"track@3\",\"track@2\",\"track@1\"],\"prices\":[{\"amount\":10.00,\"currency\":\"EUR\"},{\"amount\":2.50,\"currency\":\"EUR\"}],\"ratings\":[1,10,9],\"reviews\":[{\"key\":\"customer@main\",\"value\":\"good\"}],\"titles\":[{\"key\":\"en\",\"value\":\"Hello\"}]}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','animal','animal@01a2cbf8b7607f7ab7dd71c59ba9343f',NULL,NULL,NULL,'{\"@entity\":\"Animal\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','animal','animal@01a2cbf8b7607f7ab7dd71c59ba9343f',NULL,NULL,NULL,'{\"@entity\":\"Animal\",\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','animal','animal@01a2cbf8b76176ad83037b065bc4f1d4',NULL,NULL,NULL,'{\"@entity\":\"Dog\",\"breed\":\"collie\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','animal','animal@01a2cbf8b76176ad83037b065bc4f1d4',NULL,NULL,NULL,'{\"@entity\":\"Dog\",\"breed\":\"collie\",\"label\":\"second\"}',''),
('2026-03-01 12:00:00.007000',NULL,1,'created','live','00064bf535af2b580267fcdf8791bf5f','animal','animal@01a2cbf8b99572198d1825c2b68f13a4',NULL,NULL,NULL,'{\"@entity\":\"Dog\",\"breed\":\"collie\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.008000',8974541869699391539,2,'changed','trashed','00064bf535af2f40adf791860ba83bc1','animal','animal@01a2cbf8b99572198d1825c2b68f13a4','animal@01a2cbf8b99572198d1825c2b68f13a4',NULL,NULL,'{\"@entity\":\"Dog\",\"breed\":\"collie\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.002000',NULL,1,'created','live','00064bf535af17d0f9ea9254421de152','attachment','attachment@1',NULL,'Zoë','It\'s \"filled\" 😀','{\"attributes\":\"{\\\"more\\\": [1, 2], \\\"pages\\\": 3, \\\"title\\\": \\\"\\\\\\\"Zoë\\\\\\\"\\\"}\",\"content\":\"AP8=\",\"customBytes\":\"Y3VzdG9t\",\"customFlag\":true,\"customTime\":\"2026-07-01T10:00:00Z\",\"label\":\"first\",\"notes\":\"long text\",\"thumbnail\":\"AQI=\",\"transcript\":\"said\"}',''),
('2026-03-01 12:00:00.004000',NULL,2,'changed','live','00064bf535af1fa037417b9991577d79','attachment','attachment@1',NULL,NULL,NULL,'{\"attributes\":null,\"content\":\"\",\"customBytes\":null,\"customFlag\":null,\"customTime\":null,\"label\":\"first\",\"notes\":null,\"thumbnail\":null,\"transcript\":\"\"}',''),
('2026-03-01 12:00:00.002000',NULL,1,'created','live','00064bf535af17d0f9ea9254421de152','attachment','attachment@2',NULL,'Zoë','It\'s \"filled\" 😀','{\"attributes\":\"{\\\"more\\\": [1, 2], \\\"pages\\\": 3, \\\"title\\\": \\\"\\\\\\\"Zoë\\\\\\\"\\\"}\",\"content\":\"AP8=\",\"customBytes\":\"Y3VzdG9t\",\"customFlag\":true,\"customTime\":\"2026-07-01T10:00:00Z\",\"label\":\"first\",\"notes\":\"long text\",\"thumbnail\":\"AQI=\",\"transcript\":\"said\"}',''),
('2026-03-01 12:00:00.028000',NULL,1,'created','live','00064bf535af7d605d4ba49ca02f7372','booking','booking@01a2cbf8bd7a76aabb86f3c86d35de9a',NULL,NULL,NULL,'{\"createdAt\":\"2026-12-31T12:00:06.004350Z\",\"label\":\"first\",\"received\":\"2026-12-31T12:00:06.004350Z\",\"requestId\":\"019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f\",\"requestKey\":\"0e44a0420c6fa66e28703b0231758222a33466e574dba264736ec7b5d8761bd8\",\"seats\":2}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byBigInteger','byBigInteger@10000000000000000000000000',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byBigInteger','byBigInteger@10000000000000000000000000',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byBoolean','byBoolean@true',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byBoolean','byBoolean@true',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byByte','byByte@8',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byByte','byByte@8',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byCharacter','byCharacter@~C3~A9',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byCharacter','byCharacter@~C3~A9',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byDate','byDate@1969-12-31',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byDate','byDate@1969-12-31',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byDateTime','byDateTime@2026-01-01T00~3A00',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byDateTime','byDateTime@2026-01-01T00~3A00',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byEnum','byEnum@LARGE',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byEnum','byEnum@LARGE',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byIdentity','byIdentity@1',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byIdentity','byIdentity@1',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byInstant','byInstant@2026-03-29T01~3A30~3A00.123456Z',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byInstant','byInstant@2026-03-29T01~3A30~3A00.123456Z',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byParts','byParts@desserts.customer~40main',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byParts','byParts@desserts.customer~40main',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byReference','byReference@2.1',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byReference','byReference@2.1',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','bySequence','bySequence@1',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','bySequence','bySequence@1',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byShort','byShort@-300',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byShort','byShort@-300',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byString','byString@Zo~C3~AB~40example.com~2F~7E~201',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byString','byString@Zo~C3~AB~40example.com~2F~7E~201',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','byUuid','byUuid@019b70c2e5a37c1e9d4f8a6b3c2d1e0f',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','byUuid','byUuid@019b70c2e5a37c1e9d4f8a6b3c2d1e0f',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.009000',NULL,1,'created','live','00064bf535af33285a76523ef5bccbf3','customer','customer@1001-crm',NULL,NULL,NULL,'{\"email\":null,\"handle\":null,\"label\":\"first\",\"phone\":null}',''),
('2026-04-01 12:00:00.056000',NULL,2,'changed','live','00064e64d2c48ac0771bada6384e1046','customer','customer@1001-crm',NULL,'dpo','Request 12','{\"email\":null,\"handle\":null,\"label\":\"first\",\"phone\":null}',''),
('2026-03-01 12:00:00.009000',NULL,1,'created','live','00064bf535af33285a76523ef5bccbf3','customer','customer@main',NULL,NULL,NULL,'{\"email\":\"main@example.com\",\"handle\":\"main\",\"label\":\"first\",\"phone\":\"555-0100\"}',''),
('2026-03-01 12:00:00.009000',NULL,1,'created','live','00064bf535af33285a76523ef5bccbf3','customer','customer@trashed',NULL,NULL,NULL,'{\"email\":\"trashed@example.com\",\"handle\":\"trashed\",\"label\":\"first\",\"phone\":\"555-0100\"}',''),
('2026-03-01 12:00:00.034000',3836344999454461176,2,'changed','trashed','00064bf535af94d01e7628e6e525f91d','customer','customer@trashed','customer@trashed','bob','Left us','{\"email\":\"trashed@example.com\",\"handle\":\"trashed\",\"label\":\"first\",\"phone\":\"555-0100\"}',''),
('2026-03-01 12:00:00.010000',NULL,1,'created','live','00064bf535af3710a3a5dc462a26cca6','favourite','favourite@customer@1001-crm@customer@main',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.011000',6015749358357473370,2,'changed','trashed','00064bf535af3af8ec44a6251ebd8cd9','favourite','favourite@customer@1001-crm@customer@main','favourite@customer@1001-crm@customer@main',NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.010000',NULL,1,'created','live','00064bf535af3710a3a5dc462a26cca6','favourite','favourite@customer@1001-crm@seat@a_-b__c.7',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.010000',NULL,1,'created','live','00064bf535af3710a3a5dc462a26cca6','favourite','favourite@customer@main@customer@1001-crm',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.010000',NULL,1,'created','live','00064bf535af3710a3a5dc462a26cca6','favourite','favourite@customer@main@profile@customer~40trashed',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.010000',NULL,1,'created','live','00064bf535af3710a3a5dc462a26cca6','favourite','favourite@customer@trashed@customer@main',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.034000',3836344999454461176,2,'changed','trashed','00064bf535af94d01e7628e6e525f91d','favourite','favourite@customer@trashed@customer@main','customer@trashed','bob','Left us','{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.024000',NULL,1,'created','live','00064bf535af6dc0188a4316f9b7a128','fee','fee@01a2cbf8bd1e75b698970bb826b744c7',NULL,NULL,NULL,'{\"cents\":30,\"label\":\"first\",\"payment\":\"payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5\"}',''),
('2026-03-01 12:00:00.025000',NULL,1,'created','live','00064bf535af71a8a9e6b5735ec38c38','fee','fee@01a2cbf8bd3c75e4a47d69bceb28d18b',NULL,NULL,NULL,'{\"cents\":30,\"label\":\"first\",\"payment\":\"payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb\"}',''),
('2026-03-01 12:00:00.031000',4112124709556138057,2,'changed','trashed','00064bf535af89182abcb4f4c742d0b6','fee','fee@01a2cbf8bd3c75e4a47d69bceb28d18b','payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb',NULL,NULL,'{\"cents\":30,\"label\":\"first\",\"payment\":\"payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb\"}',''),
('2026-03-01 12:00:00.026000',NULL,1,'created','live','00064bf535af7590ba74fdca3a73ede1','fee','fee@01a2cbf8bd4f764e827704c4426b41e6',NULL,NULL,NULL,'{\"cents\":30,\"label\":\"first\",\"payment\":\"payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238\"}',''),
('2026-03-01 12:00:00.027000',NULL,1,'created','live','00064bf535af797851644b808d01781e','fee','fee@01a2cbf8bd6277b3a72b3eaaf824f2da',NULL,NULL,NULL,'{\"cents\":30,\"label\":\"first\",\"payment\":\"payment@8242d5cfa1ae3498c543e3e7e628df7d19159fdf7dd0fc99314518ba48b95a56\"}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoice','invoice@1',NULL,NULL,NULL,'{\"country\":{\"key\":7},\"customer\":\"customer@trashed\",\"jingle\":\"track@11\",\"label\":\"first\",\"shelf\":{\"key\":[\"main\",7]}}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoice','invoice@2',NULL,NULL,NULL,'{\"country\":{\"key\":7},\"customer\":\"customer@main\",\"jingle\":\"track@12\",\"label\":\"first\",\"shelf\":{\"key\":[\"main\",7]}}',''),
('2026-03-01 12:00:00.018000',5670039891215267352,2,'changed','trashed','00064bf535af5650bfaa3f839b120996','invoice','invoice@2','invoice@2',NULL,NULL,'{\"country\":{\"key\":7},\"customer\":\"customer@main\",\"jingle\":\"track@12\",\"label\":\"first\",\"shelf\":{\"key\":[\"main\",7]}}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoice','invoice@3',NULL,NULL,NULL,'{\"country\":{\"key\":7},\"customer\":\"customer@main\",\"jingle\":\"track@13\",\"label\":\"first\",\"shelf\":{\"key\":[\"main\",7]}}',''),
('2026-03-01 12:00:00.019000',5109309341482114506,2,'changed','trashed','00064bf535af5a3864a02f6600767da9','invoice','invoice@3','invoice@3',NULL,NULL,'{\"country\":{\"key\":7},\"customer\":\"customer@main\",\"jingle\":\"track@13\",\"label\":\"first\",\"shelf\":{\"key\":[\"main\",7]}}',''),
('2026-03-01 12:00:00.020000',NULL,3,'changed','live','00064bf535af5e200586ef1ff92c6aff','invoice','invoice@3',NULL,NULL,NULL,'{\"country\":{\"key\":7},\"customer\":\"customer@main\",\"jingle\":\"track@13\",\"label\":\"first\",\"shelf\":{\"key\":[\"main\",7]}}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoiceLine','invoiceLine@11',NULL,NULL,NULL,'{\"invoice\":\"invoice@1\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoiceLine','invoiceLine@12',NULL,NULL,NULL,'{\"invoice\":\"invoice@1\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.016000',3943043747588405522,2,'changed','trashed','00064bf535af4e808fbae5c8cbf4ce8c','invoiceLine','invoiceLine@12','invoiceLine@12',NULL,NULL,'{\"invoice\":\"invoice@1\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoiceLine','invoiceLine@21',NULL,NULL,NULL,'{\"invoice\":\"invoice@2\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.018000',5670039891215267352,2,'changed','trashed','00064bf535af5650bfaa3f839b120996','invoiceLine','invoiceLine@21','invoice@2',NULL,NULL,'{\"invoice\":\"invoice@2\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoiceLine','invoiceLine@22',NULL,NULL,NULL,'{\"invoice\":\"invoice@2\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.017000',5027765857629882955,2,'changed','trashed','00064bf535af5268b974e184f83edc21','invoiceLine','invoiceLine@22','invoiceLine@22',NULL,NULL,'{\"invoice\":\"invoice@2\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','invoiceLine','invoiceLine@31',NULL,NULL,NULL,'{\"invoice\":\"invoice@3\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.019000',5109309341482114506,2,'changed','trashed','00064bf535af5a3864a02f6600767da9','invoiceLine','invoiceLine@31','invoice@3',NULL,NULL,'{\"invoice\":\"invoice@3\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.020000',NULL,3,'changed','live','00064bf535af5e200586ef1ff92c6aff','invoiceLine','invoiceLine@31',NULL,NULL,NULL,'{\"invoice\":\"invoice@3\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.046000',NULL,3,'changed','live','00064bf535afc3b0c987b7444459556e','note','note@1',NULL,NULL,NULL,'{\"label\":\"third\",\"subject\":null}',''),
('2026-03-01 12:00:00.047000',NULL,4,'changed','live','00064bf535afc798340b8f2aed6627ac','note','note@1',NULL,NULL,NULL,'{\"draft\":null,\"label\":\"fourth\",\"subject\":null}',''),
('2026-03-01 12:00:00.024000',NULL,1,'created','live','00064bf535af6dc0188a4316f9b7a128','payment','payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5',NULL,NULL,NULL,'{\"account\":\"Zoë\",\"channel\":\"web\",\"createdAt\":\"2026-12-31T12:00:05.914778Z\",\"label\":\"first\",\"memo\":\"12dec41c-da06-4445-83b5-ba525b29708c:May\",\"payer\":\"customer@main\",\"purposes\":[\"heating\",\"rent\"],\"received\":\"2026-12-31T12:00:05.914681Z\",\"reference\":\"edited\",\"total\":{\"amount\":10.00,\"currency\":\"EUR\"}}',''),
('2026-03-01 12:00:00.030000',NULL,2,'changed','live','00064bf535af8530a410efa50c132a1f','payment','payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5',NULL,NULL,NULL,'{\"account\":\"Zoë\",\"channel\":\"web\",\"createdAt\":\"2026-12-31T12:00:05.914778Z\",\"label\":\"first\",\"memo\":\"2f8e04a0-316c-45da-a05b-dc69565fd6f3:May\",\"payer\":\"customer@main\",\"purposes\":[\"heating\",\"rent\"],\"received\":\"2026-12-31T12:00:05.914681Z\",\"reference\":\"edited\",\"total\":{\"amount\":99.00,\"currency\":\"EUR\"}}',''),
('2026-03-01 12:00:00.027000',NULL,1,'created','live','00064bf535af797851644b808d01781e','payment','payment@8242d5cfa1ae3498c543e3e7e628df7d19159fdf7dd0fc99314518ba48b95a56',NULL,NULL,NULL,'{\"account\":\"Zoë\",\"channel\":\"web\",\"createdAt\":\"2026-12-31T12:00:05.985569Z\",\"label\":\"first\",\"memo\":\"fa3db2fc-ed15-4f22-95b2-b1c3867b8c7c:May\",\"payer\":\"customer@main\",\"purposes\":[\"heating\",\"rent\"],\"received\":\"2026-12-31T12:00:05.985476Z\",\"reference\":\"persisted\",\"total\":{\"amount\":10.00,\"currency\":\"EUR\"}}',''),
('2026-03-01 12:00:00.025000',NULL,1,'created','live','00064bf535af71a8a9e6b5735ec38c38','payment','payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb',NULL,NULL,NULL,'{\"account\":\"Zoë\",\"channel\":\"web\",\"createdAt\":\"2026-12-31T12:00:05.944798Z\",\"label\":\"first\",\"memo\":\"596cbd2e-5b31-4b20-9023-e2d97ff3532d:May\",\"payer\":\"customer@main\",\"purposes\":[\"heating\",\"rent\"],\"received\":\"2026-12-31T12:00:05.944702Z\",\"reference\":\"trashed\",\"total\":{\"amount\":10.00,\"currency\":\"EUR\"}}',''),
('2026-03-01 12:00:00.031000',4112124709556138057,2,'changed','trashed','00064bf535af89182abcb4f4c742d0b6','payment','payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb','payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb',NULL,NULL,'{\"account\":\"Zoë\",\"channel\":\"web\",\"createdAt\":\"2026-12-31T12:00:05.944798Z\",\"label\":\"first\",\"memo\":\"596cbd2e-5b31-4b20-9023-e2d97ff3532d:May\",\"payer\":\"customer@main\",\"purposes\":[\"heating\",\"rent\"],\"received\":\"2026-12-31T12:00:05.944702Z\",\"reference\":\"trashed\",\"total\":{\"amount\":10.00,\"currency\":\"EUR\"}}',''),
('2026-03-01 12:00:00.026000',NULL,1,'created','live','00064bf535af7590ba74fdca3a73ede1','payment','payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238',NULL,NULL,NULL,'{\"account\":\"Zoë\",\"channel\":\"web\",\"createdAt\":\"2026-12-31T12:00:05.961791Z\",\"label\":\"first\",\"memo\":null,\"payer\":\"customer@main\",\"purposes\":[\"heating\",\"rent\"],\"received\":\"2026-12-31T12:00:05.961702Z\",\"reference\":\"redacted\",\"total\":{\"amount\":10.00,\"currency\":\"EUR\"}}',''),
('2026-03-01 12:00:00.032000',NULL,2,'changed','live','00064bf535af8d009e59222ad2e8a023','payment','payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238',NULL,NULL,NULL,'{\"account\":\"Zoë\",\"channel\":\"web\",\"createdAt\":\"2026-12-31T12:00:05.961791Z\",\"label\":\"first\",\"memo\":null,\"payer\":\"customer@main\",\"purposes\":[\"heating\",\"rent\"],\"received\":\"2026-12-31T12:00:05.961702Z\",\"reference\":\"redacted\",\"total\":{\"amount\":10.00,\"currency\":\"EUR\"}}',''),
('2026-03-01 12:00:00.009000',NULL,1,'created','live','00064bf535af33285a76523ef5bccbf3','profile','profile@customer@main',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.009000',NULL,1,'created','live','00064bf535af33285a76523ef5bccbf3','profile','profile@customer@trashed',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.034000',3836344999454461176,2,'changed','trashed','00064bf535af94d01e7628e6e525f91d','profile','profile@customer@trashed','customer@trashed','bob','Left us','{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.029000',NULL,1,'created','live','00064bf535af8148c07ac512d98e1580','reading','reading@b8bc3b546ca2b62ce1740fc38912446e3266f77263c63eb64b82b27b959529af',NULL,NULL,NULL,'{\"absent\":null,\"alarm\":\"07:30\",\"billed\":\"2001-05\",\"birthday\":\"1969-12-31\",\"bytes\":\"AP8=\",\"converted\":\"desserts\",\"country\":{\"key\":7},\"customer\":\"customer@main\",\"duration\":\"PT1.5S\",\"flag\":true,\"instant\":\"2001-05-01T12:00:00Z\",\"label\":\"first\",\"landed\":\"2001-07-01T14:00Z\",\"letter\":\"é\",\"meeting\":\"2001-01-01T00:00\",\"named\":\"LARGE\",\"quantity\":10.50,\"reference\":\"019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f\",\"shelf\":{\"key\":[\"main\",7]},\"shipped\":\"2001-01-01T04:30Z\",\"subject\":\"customer@main\",\"total\":{\"amount\":10.00,\"currency\":\"EUR\"},\"vintage\":\"1999\",\"whole\":10}',''),
('2026-03-01 12:00:00.001000',NULL,1,'created','live','00064bf535af13e85f364ace58e2f4a8','sample','sample@1',NULL,NULL,NULL,'{\"address\":{\"city\":null,\"rent\":{\"amount\":10.00,\"currency\":\"EUR\"},\"street\":\"Quay 7\"},\"alarm\":\"07:30\",\"bytes\":\"AP8H\",\"calendar\":\"2026-07-01T14:00:00Z\",\"converted\":\"desserts\",\"dateOnly\":\"2026-02-28\",\"duration\":\"PT1.5S\",\"homeOffset\":\"+02:00\",\"homeZone\":\"Europe/Dublin\",\"huge\":10000000000000000000000000,\"javaClass\":\"java.lang.String\",\"label\":\"first\",\"landed\":\"2026-07-01T14:00Z\",\"letter\":\"é\",\"letters\":\"ab\",\"locale\":\"fr_CA\",\"measure\":1.0E-300,\"meeting\":\"2026-01-01T00:00\",\"officeZone\":\"Asia/Tokyo\",\"opens\":\"08:00Z\",\"ratio\":0.1,\"resetToken\":\"kept\",\"shipped\":\"2026-01-01T04:30Z\",\"small\":300,\"sqlDate\":\"1969-12-31\",\"sqlTime\":\"07:30:15\",\"sqlTimestamp\":\"2026-07-01T10:00:00.123456Z\",\"stage\":\"fresh\",\"tender\":\"EUR\",\"timeOnly\":\"23:59:59\",\"tiny\":-8,\"utilDate\":\"2023-11-14T22:13:20.123Z\",\"vintage\":\"1999\",\"website\":\"file:/catalog?page=1\"}',''),
('2026-03-01 12:00:00.003000',NULL,2,'changed','live','00064bf535af1bb8be8bc08f56489baf','sample','sample@1',NULL,NULL,NULL,'{\"address\":null,\"alarm\":null,\"bytes\":null,\"calendar\":null,\"converted\":null,\"dateOnly\":null,\"duration\":null,\"homeOffset\":null,\"homeZone\":null,\"huge\":null,\"javaClass\":null,\"label\":\"first\",\"landed\":null,\"letter\":null,\"letters\":null,\"locale\":null,\"measure\":0.1,\"meeting\":null,\"officeZone\":null,\"opens\":null,\"ratio\":null,\"resetToken\":\"kept\",\"shipped\":null,\"small\":0,\"sqlDate\":null,\"sqlTime\":null,\"sqlTimestamp\":null,\"stage\":null,\"tender\":null,\"timeOnly\":null,\"tiny\":0,\"utilDate\":null,\"vintage\":null,\"website\":null}',''),
('2026-03-01 12:00:00.001000',NULL,1,'created','live','00064bf535af13e85f364ace58e2f4a8','sample','sample@2',NULL,NULL,NULL,'{\"address\":null,\"alarm\":null,\"bytes\":null,\"calendar\":null,\"converted\":null,\"dateOnly\":null,\"duration\":null,\"homeOffset\":null,\"homeZone\":null,\"huge\":null,\"javaClass\":null,\"label\":\"first\",\"landed\":null,\"letter\":null,\"letters\":null,\"locale\":null,\"measure\":null,\"meeting\":null,\"officeZone\":null,\"opens\":null,\"ratio\":null,\"resetToken\":\"kept\",\"shipped\":null,\"small\":0,\"sqlDate\":null,\"sqlTime\":null,\"sqlTimestamp\":null,\"stage\":\"fresh\",\"tender\":null,\"timeOnly\":null,\"tiny\":0,\"utilDate\":null,\"vintage\":null,\"website\":null}',''),
('2026-03-01 12:00:00.002000',NULL,2,'changed','live','00064bf535af17d0f9ea9254421de152','sample','sample@2',NULL,'Zoë','It\'s \"filled\" 😀','{\"address\":{\"city\":null,\"rent\":{\"amount\":10.00,\"currency\":\"EUR\"},\"street\":\"Quay 7\"},\"alarm\":\"07:30\",\"bytes\":\"AP8H\",\"calendar\":\"2026-07-01T14:00:00Z\",\"converted\":\"desserts\",\"dateOnly\":\"2026-02-28\",\"duration\":\"PT1.5S\",\"homeOffset\":\"+02:00\",\"homeZone\":\"Europe/Dublin\",\"huge\":10000000000000000000000000,\"javaClass\":\"java.lang.String\",\"label\":\"first\",\"landed\":\"2026-07-01T14:00Z\",\"letter\":\"é\",\"letters\":\"ab\",\"locale\":\"fr_CA\",\"measure\":1.0E-300,\"meeting\":\"2026-01-01T00:00\",\"officeZone\":\"Asia/Tokyo\",\"opens\":\"08:00Z\",\"ratio\":0.1,\"resetToken\":\"kept\",\"shipped\":\"2026-01-01T04:30Z\",\"small\":300,\"sqlDate\":\"1969-12-31\",\"sqlTime\":\"07:30:15\",\"sqlTimestamp\":\"2026-07-01T10:00:00.123456Z\",\"stage\":\"fresh\",\"tender\":\"EUR\",\"timeOnly\":\"23:59:59\",\"tiny\":-8,\"utilDate\":\"2023-11-14T22:13:20.123Z\",\"vintage\":\"1999\",\"website\":\"file:/catalog?page=1\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','seat','seat@a_-b__c.7',NULL,NULL,NULL,'{\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','seat','seat@a_-b__c.7',NULL,NULL,NULL,'{\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','shape','shape@01a2cbf8b7617072a23388e8d35e9eef',NULL,NULL,NULL,'{\"@entity\":\"Shape\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','shape','shape@01a2cbf8b7617072a23388e8d35e9eef',NULL,NULL,NULL,'{\"@entity\":\"Shape\",\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','shape','shape@01a2cbf8b76177e592fcb040c72c91a8',NULL,NULL,NULL,'{\"@entity\":\"Disc\",\"label\":\"first\",\"radius\":3}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','shape','shape@01a2cbf8b76177e592fcb040c72c91a8',NULL,NULL,NULL,'{\"@entity\":\"Disc\",\"label\":\"second\",\"radius\":3}',''),
('2026-03-01 12:00:00.007000',NULL,1,'created','live','00064bf535af2b580267fcdf8791bf5f','shape','shape@01a2cbf8b9957dc18d24112b7981213f',NULL,NULL,NULL,'{\"@entity\":\"Disc\",\"label\":\"first\",\"radius\":3}',''),
('2026-03-01 12:00:00.008000',4141084661595989124,2,'changed','trashed','00064bf535af2f40adf791860ba83bc1','shape','shape@01a2cbf8b9957dc18d24112b7981213f','shape@01a2cbf8b9957dc18d24112b7981213f',NULL,NULL,'{\"@entity\":\"Disc\",\"label\":\"first\",\"radius\":3}',''),
('2026-03-01 12:00:00.001000',NULL,1,'created','live','00064bf535af13e85f364ace58e2f4a8','simple','simple@01a2cbf8b62f7a66bb60604d14bccbf4',NULL,NULL,NULL,'{\"big\":null,\"birthday\":null,\"body\":null,\"flag\":null,\"instant\":null,\"label\":\"first\",\"named\":null,\"ordinal\":null,\"price\":null,\"reference\":null,\"revision\":0,\"subject\":null,\"whole\":null}',''),
('2026-03-01 12:00:00.002000',NULL,2,'changed','live','00064bf535af17d0f9ea9254421de152','simple','simple@01a2cbf8b62f7a66bb60604d14bccbf4',NULL,'Zoë','It\'s \"filled\" 😀','{\"big\":9223372036854775807,\"birthday\":\"1969-12-31\",\"body\":\"Zoë\'s \\\"text\\\" \\\\ \\n\\t\\u0001 😀 </script>; --\",\"flag\":true,\"instant\":\"2026-03-29T01:30:00.123456Z\",\"label\":\"first\",\"named\":\"SMALL\",\"ordinal\":\"LARGE\",\"price\":10.00,\"reference\":\"019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f\",\"revision\":1,\"subject\":\"customer@zo~C3~AB~40example.com\",\"whole\":-7}',''),
('2026-03-01 12:00:00.001000',NULL,1,'created','live','00064bf535af13e85f364ace58e2f4a8','simple','simple@01a2cbf8b630753f9f015655da89c78a',NULL,NULL,NULL,'{\"big\":9223372036854775807,\"birthday\":\"1969-12-31\",\"body\":\"Zoë\'s \\\"text\\\" \\\\ \\n\\t\\u0001 😀 </script>; --\",\"flag\":true,\"instant\":\"2026-03-29T01:30:00.123456Z\",\"label\":\"first\",\"named\":\"SMALL\",\"ordinal\":\"LARGE\",\"price\":10.00,\"reference\":\"019b70c2-e5a3-7c1e-9d4f-8a6b3c2d1e0f\",\"revision\":0,\"subject\":\"customer@zo~C3~AB~40example.com\",\"whole\":-7}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tag','tag@H57bbfcfaea3e3a251299e5675e39effb387b5aa05879035e139c4e5f51f8360d',NULL,NULL,NULL,'{\"color\":null,\"description\":null,\"name\":\"éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tag','tag@key~20account',NULL,NULL,NULL,'{\"color\":\"#2a7\",\"description\":null,\"name\":\"Key Account\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tag','tag@retired',NULL,NULL,NULL,'{\"color\":null,\"description\":null,\"name\":\"retired\"}',''),
('2026-03-01 12:00:00.023000',7126905422480027368,2,'changed','trashed','00064bf535af69d8da59dd421ec0fb9b','tag','tag@retired','tag@retired',NULL,NULL,'{\"color\":null,\"description\":null,\"name\":\"retired\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tag','tag@strasse',NULL,NULL,NULL,'{\"color\":null,\"description\":\"Folds to strasse\",\"name\":\"Straße\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tag','tag@taken~20off',NULL,NULL,NULL,'{\"color\":null,\"description\":null,\"name\":\"taken off\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tagLink','tagLink@album@1@tag@key~7E20account',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@key~20account\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tagLink','tagLink@customer@main@tag@H57bbfcfaea3e3a251299e5675e39effb387b5aa05879035e139c4e5f51f8360d',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@H57bbfcfaea3e3a251299e5675e39effb387b5aa05879035e139c4e5f51f8360d\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tagLink','tagLink@customer@main@tag@key~7E20account',NULL,NULL,NULL,'{\"data\":\"{\\\"since\\\":2019}\",\"tag\":\"tag@key~20account\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tagLink','tagLink@customer@main@tag@retired',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@retired\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tagLink','tagLink@customer@main@tag@strasse',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@strasse\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tagLink','tagLink@customer@main@tag@taken~7E20off',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@taken~20off\"}',''),
('2026-03-01 12:00:00.022000',5349568981077814451,2,'changed','trashed','00064bf535af65f03409af3088acb271','tagLink','tagLink@customer@main@tag@taken~7E20off','tagLink@customer@main@tag@taken~7E20off',NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@taken~20off\"}',''),
('2026-03-01 12:00:00.021000',NULL,1,'created','live','00064bf535af6208ffdc410e40bc9b3f','tagLink','tagLink@customer@trashed@tag@key~7E20account',NULL,NULL,NULL,'{\"data\":\"{}\",\"tag\":\"tag@key~20account\"}',''),
('2026-03-01 12:00:00.034000',3836344999454461176,2,'changed','trashed','00064bf535af94d01e7628e6e525f91d','tagLink','tagLink@customer@trashed@tag@key~7E20account','customer@trashed','bob','Left us','{\"data\":\"{}\",\"tag\":\"tag@key~20account\"}',''),
('2026-03-01 12:00:00.012000',NULL,1,'created','live','00064bf535af3ee0b809de45e2e32317','track','track@1',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":0,\"album\":\"album@1\",\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','track','track@11',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','track','track@12',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.018000',5670039891215267352,2,'changed','trashed','00064bf535af5650bfaa3f839b120996','track','track@12','invoice@2',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.015000',NULL,1,'created','live','00064bf535af4a9884613762fb33eaea','track','track@13',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.019000',5109309341482114506,2,'changed','trashed','00064bf535af5a3864a02f6600767da9','track','track@13','invoice@3',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.020000',NULL,3,'changed','live','00064bf535af5e200586ef1ff92c6aff','track','track@13',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.012000',NULL,1,'created','live','00064bf535af3ee0b809de45e2e32317','track','track@2',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":1,\"album\":\"album@1\",\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.014000',1258354270829398679,2,'changed','trashed','00064bf535af46b0e45583ff16d639a0','track','track@2','track@2',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":1,\"album\":\"album@1\",\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.035000',NULL,1,'created','live','00064bf535af98b811e67475e8b7cd15','track','track@21',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.037000',NULL,2,'changed','live','00064bf535afa088cc55a46006760888','track','track@21',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"bulk\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.038000',8276443678758811097,3,'changed','trashed','00064bf535afa47060914421f59ef961','track','track@21','track@21',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"bulk\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.035000',NULL,1,'created','live','00064bf535af98b811e67475e8b7cd15','track','track@22',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.038000',8314145624747722872,2,'changed','trashed','00064bf535afa47060914421f59ef961','track','track@22','track@22',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.035000',NULL,1,'created','live','00064bf535af98b811e67475e8b7cd15','track','track@23',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.039000',7786270543860933095,2,'changed','trashed','00064bf535afa858f4f3058528315f98','track','track@23','track@23',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.035000',NULL,1,'created','live','00064bf535af98b811e67475e8b7cd15','track','track@24',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.040000',250539304456071074,2,'changed','trashed','00064bf535afac406541e196a9034304','track','track@24','track@24',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.041000',NULL,3,'changed','live','00064bf535afb02863c71c0bf925ba15','track','track@24',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"replaced\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.035000',NULL,1,'created','live','00064bf535af98b811e67475e8b7cd15','track','track@25',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.042000',NULL,2,'changed','live','00064bf535afb410daf77fcc3c81944c','track','track@25',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"second\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.043000',NULL,3,'changed','live','00064bf535afb7f877a3430ad8a94008','track','track@25',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.036000',NULL,1,'created','live','00064bf535af9ca0300f3b23d798b2d2','track','track@26',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"bulk\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.039000',NULL,1,'created','live','00064bf535afa858f4f3058528315f98','track','track@27',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-04-01 12:00:00.062000',NULL,2,'baseline','live','00064e64d2c4a230f81e575965391ec9','track','track@27',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"outside\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.012000',NULL,1,'created','live','00064bf535af3ee0b809de45e2e32317','track','track@3',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":2,\"album\":\"album@1\",\"label\":\"first\",\"singleOf\":null}',''),
('2026-04-01 12:00:00.061000',NULL,1,'baseline','live','00064e64d2c49e48535a31caea44a521','track','track@30',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"older\",\"singleOf\":null}',''),
('2026-04-01 12:00:00.061000',NULL,2,'changed','live','00064e64d2c49e48535a31caea44a521','track','track@30',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"second\",\"singleOf\":null}',''),
('2026-04-01 12:00:00.062000',NULL,1,'baseline','live','00064e64d2c4a230f81e575965391ec9','track','track@31',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"older\",\"singleOf\":null}',''),
('2026-04-01 12:00:00.062000',1000000032,1,'baseline','trashed','00064e64d2c4a230f81e575965391ec9','track','track@32','track@32',NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"older\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.012000',NULL,1,'created','live','00064bf535af3ee0b809de45e2e32317','track','track@4',NULL,NULL,NULL,'{\"@album.singles\":\"A\",\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":\"album@1\"}',''),
('2026-03-01 12:00:00.012000',NULL,1,'created','live','00064bf535af3ee0b809de45e2e32317','track','track@5',NULL,NULL,NULL,'{\"@album.singles\":null,\"@album.tracks\":null,\"album\":null,\"label\":\"first\",\"singleOf\":null}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','vehicle','vehicle@01a2cbf8b761722fa2a2c13ca5e84657',NULL,NULL,NULL,'{\"@entity\":\"Vehicle\",\"label\":\"first\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','vehicle','vehicle@01a2cbf8b761722fa2a2c13ca5e84657',NULL,NULL,NULL,'{\"@entity\":\"Vehicle\",\"label\":\"second\"}',''),
('2026-03-01 12:00:00.005000',NULL,1,'created','live','00064bf535af2388beb89704a7eb0b1d','vehicle','vehicle@01a2cbf8b7617a648be9df05f1cb0e67',NULL,NULL,NULL,'{\"@entity\":\"Truck\",\"label\":\"first\",\"plate\":\"A-1\"}',''),
('2026-03-01 12:00:00.006000',NULL,2,'changed','live','00064bf535af2770a1cf1daf56280eab','vehicle','vehicle@01a2cbf8b7617a648be9df05f1cb0e67',NULL,NULL,NULL,'{\"@entity\":\"Truck\",\"label\":\"second\",\"plate\":\"A-1\"}',''),
('2026-03-01 12:00:00.007000',NULL,1,'created','live','00064bf535af2b580267fcdf8791bf5f','vehicle','vehicle@01a2cbf8b9957b6b9a3870fd697e41df',NULL,NULL,NULL,'{\"@entity\":\"Truck\",\"label\":\"first\",\"plate\":\"B-2\"}',''),
('2026-03-01 12:00:00.008000',1050968525437408699,2,'changed','trashed','00064bf535af2f40adf791860ba83bc1','vehicle','vehicle@01a2cbf8b9957b6b9a3870fd697e41df','vehicle@01a2cbf8b9957b6b9a3870fd697e41df',NULL,NULL,'{\"@entity\":\"Truck\",\"label\":\"first\",\"plate\":\"B-2\"}','');
CREATE TABLE `smartid_once` ( `derived_key` varchar(128) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `first_call` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`derived_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_once` VALUES
('booking@0e44a0420c6fa66e28703b0231758222a33466e574dba264736ec7b5d8761bd8','{\"label\":[\"c1900e5f5d4c4a3065bb06d75fe9758f\"],\"seats\":[\"b92c8631a8d4b587f8ae4464c0432137\"]}'),
('payment@557438e8914dbc7864571f1fa5c0b7dffe792b727fc2a241beeb8bd8e4f0bdd5','{\"channel\":[\"7111c962ae8d94b58c2e2d74b0ce4d88\",\"c5c6159a377934504619eb5c028e959d\"],\"fees\":[\"327b786c37ad193684e8aba60a8d8de4\"],\"label\":[\"7dc2fa7e59ed4e6bec23fdcd606b865d\"],\"memo\":[\"~110e57e3-56ac-473f-abcb-623785e968c2:May\",\"~e8a52917-df64-4701-8034-8f7f49db4235:May\"],\"payer\":[\"2d3551b66cd61f3f01c65410b3def823\"],\"purposes\":[\"70c9db292a80794a2d20634af0e60c29\"],\"total\":[\"1fff6b50df7181b9dfd88a3ea338736d\"]}'),
('payment@8242d5cfa1ae3498c543e3e7e628df7d19159fdf7dd0fc99314518ba48b95a56','{\"channel\":[\"987e4ac7a4d3e59c3ee30e7eb832fe62\",\"10a6f2ef4773d6ffca208981d2a4353f\"],\"fees\":[\"311c39b1c8ede0a31f4ab24802935f80\"],\"label\":[\"c4f1ec45af8a616004e539c80ebbffd0\"],\"memo\":[\"~ba6d7c77-fbfe-4815-a7c0-c7a6c82c8e26:May\",\"~465ffb5a-b5bc-4973-bab2-b89c9f955b99:May\"],\"payer\":[\"3f10ba5d0013b23d9ca12129700c4473\"],\"purposes\":[\"f6313bb336886dacebda6456119c08ef\"],\"total\":[\"dba0291d59e8ecf542539026b148f830\"]}'),
('payment@8654dc81cc69f2ecc779a0d1ce677f3e0b5bd364c26ca64e4b3817be0d2779fb','{\"channel\":[\"99fc273af9ae6708248090b293a0389b\",\"5ef623ca7164a65d017711f9bab204e9\"],\"fees\":[\"86b09a66007688a11cd1478d73fe5e79\"],\"label\":[\"f737579d7718541b198ace25a744adf4\"],\"memo\":[\"~67569423-9fce-4e36-b597-33600763cd4a:May\",\"~0d889e83-cf88-4316-90fc-57a8bf376d86:May\"],\"payer\":[\"2cd967d902a88e0627a70338daf3b8b5\"],\"purposes\":[\"678472c6d8b27aba99fec38073e6acc0\"],\"total\":[\"33946e5b917837b706d9c7ffb2f665c5\"]}'),
('payment@c244cd0902264fc2106f84d0ea31908971afdc50c1f00c7b5b4c096eedfb1238','{\"channel\":[\"61aa900f43832560da87e2ec5331633f\",\"d6def5cd6ab700ca1d2bef3f7894a2e1\"],\"fees\":[\"f3bcf4ef163c166ac05d39a2e2ad8112\"],\"label\":[\"6c4cea4f3e5e04ad8355a305796a3997\"],\"payer\":[\"f4f2fb3255129f2209c62c7f1e546bf6\"],\"purposes\":[\"c4f084a6d800ce9f0c3342f10c5e5c14\"],\"total\":[\"4cd4ad1b9154819c8910feefa99c088d\"]}'),
('reading@b8bc3b546ca2b62ce1740fc38912446e3266f77263c63eb64b82b27b959529af','{\"label\":[\"c0949311a4aa9cca090c028684f20bb6\"]}');
CREATE TABLE `smartid_tag` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `color` varchar(20) DEFAULT NULL, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `description` varchar(2000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL, `name` varchar(1000) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_tag` VALUES
(0,1,NULL,'tag@H57bbfcfaea3e3a251299e5675e39effb387b5aa05879035e139c4e5f51f8360d',NULL,'éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé'),
(0,1,'#2a7','tag@key~20account',NULL,'Key Account'),
(7126905422480027368,2,NULL,'tag@retired',NULL,'retired'),
(0,1,NULL,'tag@strasse','Folds to strasse','Straße'),
(0,1,NULL,'tag@taken~20off',NULL,'taken off');
CREATE TABLE `smartid_tag_link` ( `smartid_trashed` bigint(20) NOT NULL DEFAULT 0, `smartid_version` bigint(20) NOT NULL DEFAULT 0, `id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `smartid_source` varchar(512) CHARACTER SET ascii COLLATE ascii_bin GENERATED ALWAYS AS (substr(left(`id`,octet_length(`id`) - octet_length(substring_index(`id`,'@',-2)) - 1),locate('@',`id`) + 1)) STORED, `smartid_target` varchar(512) CHARACTER SET ascii COLLATE ascii_bin GENERATED ALWAYS AS (substring_index(`id`,'@',-2)) STORED, `tag_id` varchar(512) CHARACTER SET ascii COLLATE ascii_bin NOT NULL, `entity_key` varchar(512) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, `link_data` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL, PRIMARY KEY (`id`), KEY `smartid_source_95u8t5huu69pi95msdakrtul3` (`smartid_source`,`smartid_target`), KEY `smartid_target_95u8t5huu69pi95msdakrtul3` (`smartid_target`,`smartid_source`), KEY `smartid_tag_link_tag` (`tag_id`), CONSTRAINT `smartid_tag_link_tag` FOREIGN KEY (`tag_id`) REFERENCES `smartid_tag` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `smartid_tag_link` VALUES
(0,1,'tagLink@album@1@tag@key~7E20account','album@1','tag@key~7E20account','tag@key~20account','1','{}'),
(0,1,'tagLink@customer@main@tag@H57bbfcfaea3e3a251299e5675e39effb387b5aa05879035e139c4e5f51f8360d','customer@main','tag@H57bbfcfaea3e3a251299e5675e39effb387b5aa05879035e139c4e5f51f8360d','tag@H57bbfcfaea3e3a251299e5675e39effb387b5aa05879035e139c4e5f51f8360d','main','{}'),
(0,1,'tagLink@customer@main@tag@key~7E20account','customer@main','tag@key~7E20account','tag@key~20account','main','{\"since\":2019}'),
(0,1,'tagLink@customer@main@tag@retired','customer@main','tag@retired','tag@retired','main','{}'),
(0,1,'tagLink@customer@main@tag@strasse','customer@main','tag@strasse','tag@strasse','main','{}'),
(5349568981077814451,2,'tagLink@customer@main@tag@taken~7E20off','customer@main','tag@taken~7E20off','tag@taken~20off','main','{}'),
(3836344999454461176,2,'tagLink@customer@trashed@tag@key~7E20account','customer@trashed','tag@key~7E20account','tag@key~20account','trashed','{}');
