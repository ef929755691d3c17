CREATE TABLE "waitlist" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"version" bigint NOT NULL,
	"serial" bigint NOT NULL,
	"name" text COLLATE "C",
	"labels" jsonb NOT NULL,
	"project" text COLLATE "C" NOT NULL,
	"user_name" text COLLATE "C",
	"by_program" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"status" text NOT NULL,
	"waiting_for" text,
	"lease" text COLLATE "C",
	"starts_at" timestamp with time zone NOT NULL,
	"ends_at" timestamp with time zone,
	"is_earliest" boolean NOT NULL,
	"last_chance" timestamp with time zone,
	"reservations" jsonb NOT NULL,
	"terms" jsonb,
	"change" jsonb,
	"message" text,
	"asked_by" text NOT NULL,
	"displaced" text COLLATE "C",
	"blocked_by" jsonb NOT NULL,
	"waived_limits" jsonb NOT NULL,
	"decided_by" text,
	"reason" text,
	"closed_at" timestamp with time zone,
	"last_turn" bigint NOT NULL,
	"retry" jsonb
);
--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "waived_limits" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "move_up_seconds" bigint;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "not_before" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "leases" ADD COLUMN "retry" jsonb;--> statement-breakpoint
CREATE INDEX "waitlist_in_order" ON "waitlist" USING btree ("serial");--> statement-breakpoint
CREATE INDEX "waitlist_by_project" ON "waitlist" USING btree ("project","serial");--> statement-breakpoint
CREATE INDEX "waitlist_by_lease" ON "waitlist" USING btree ("lease","serial") WHERE lease is not null;--> statement-breakpoint
CREATE INDEX "waitlist_unfinished" ON "waitlist" USING btree ("serial") WHERE status in ('waiting');--> statement-breakpoint
CREATE INDEX "waitlist_by_closing" ON "waitlist" USING btree ("closed_at") WHERE closed_at is not null;