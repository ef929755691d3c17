CREATE TABLE "feeds" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"hash" text NOT NULL,
	"name" text,
	"project" text COLLATE "C",
	"user_name" text COLLATE "C",
	"token" text COLLATE "C",
	"seal" text,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE INDEX "leases_handed_out" ON "leases" USING btree ("serial") WHERE jsonb_path_exists(reservations, '$[*].assignTo');