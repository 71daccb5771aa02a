create table pet (id bigint primary key, chip varchar(255));
